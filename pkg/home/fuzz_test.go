package home

import (
	"io/fs"
	"os"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// Every file is taken or refused by name, and alike as Windows saves it.
func FuzzSettings(f *testing.F) {
	f.Add("slots = 2\nretry_delay = '1h 30m'\n[projects.app]\nrepo = '~/é'\n[limits]\nmemory = '4G'\ncpu = ''\n")
	f.Add("[chat]\nquiet = '23:00 - 7:00'\n[report]\nat = '07:00'\n[mcp.a]\ncommand = ['x']\n[budget]\nrun = nan")
	f.Add("notify = [“a”]\n")
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.NewReplacer("\r", "", "\uFEFF", "").Replace(strings.ToValidUTF8(text, ""))
		want, err := Home("/crew").parse(text)
		if err != nil && !strings.HasPrefix(err.Error(), "/crew/crew.toml") {
			t.Fatalf("the message names no file: %v", err)
		}
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		text, _ = ReadText(strings.NewReader(wide))
		if got, other := Home("/crew").parse(text); !reflect.DeepEqual(got, want) || (err == nil) != (other == nil) {
			t.Fatalf("got %+v, %v; want %+v, %v", got, other, want, err)
		}
	})
}

// A value is as it was written, quoted or not, and no message shows one.
func FuzzSecrets(f *testing.F) {
	f.Add(` a#b "$c\ `)
	f.Add("“key”")
	f.Add("x # why\nexport B = 'two'\r\n# C=3")
	h := Home(f.TempDir())
	f.Fuzz(func(t *testing.T, secret string) {
		if _, value, ok := assignment("A='" + secret + "'"); !strings.ContainsAny(secret, "'\x00\uFFFD") && (value != secret || !ok) {
			t.Fatalf("quoted, it became %q, %v", value, ok)
		}
		text := "A=" + secret + "hush-hush"
		if err := os.WriteFile(h.SecretsFile(), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		secrets, err := h.Secrets()
		if err != nil && strings.Contains(err.Error(), "hush") {
			t.Fatalf("the message shows it: %v", err)
		}
		for name, value := range secrets {
			if !strings.Contains(text, value) || strings.ContainsAny(name+value, "\x00\r\n") {
				t.Fatalf("%q became %q", name, value)
			}
		}
	})
}

// A pattern below a folder owns nothing outside it, and one without wildcards owns just what it names.
func FuzzOwns(f *testing.F) {
	f.Add("**/*.{go,md}", "a/b.go")
	f.Add("a", "ab/c")
	f.Add(strings.Repeat("{a,a}", 40)+"b", strings.Repeat("a", 40))
	f.Add(strings.Repeat("**/*a", 40)+"b", strings.Repeat("aa/", 80)+"c")
	f.Fuzz(func(t *testing.T, pattern, file string) {
		r := Role{Runner: RunnerClaude, Timeout: Duration{1}, Context: 200_000, Grant: Grant{Owns: []string{"src/" + pattern}}}
		if r.problem() != "" || strings.Contains(pattern, "..") || !fs.ValidPath(file) {
			return
		}
		if r.MayChange("srcs/"+file) || r.MayChange("lib/src/"+file) {
			t.Fatal("it owns a file outside src")
		}
		owns, named := r.MayChange("src/"+file), strings.HasPrefix(file+"/", pattern+"/")
		if fs.ValidPath(pattern) && pattern != "." && !strings.ContainsAny(pattern, `*?[]{}\`) && owns != named {
			t.Fatalf("owns is %v", owns)
		}
	})
}
