package main

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"nightcrew/packaging/manual"
)

// programDir holds the programs under their own names, by which they find each other. bin has links.
const programDir = "lib/nightcrew/bin"

// commonWords are the names that other software may well have, as Debian's watchdog does.
// Each is also crew-NAME, and so `crew NAME`, in every installation.
var commonWords = []string{"dispatch", "guardian", "watchdog"}

// A flavour is how one kind of installation differs from the others.
type flavour struct {
	// modest leaves the common words to other software.
	modest bool
	zshDir string
}

var (
	portable = flavour{zshDir: "share/zsh/site-functions"}
	debian   = flavour{modest: true, zshDir: "share/zsh/vendor-completions"}
)

// A file is a symbolic link if it has a target.
type file struct {
	data   []byte
	mode   fs.FileMode
	target string
}

func text(data []byte) file { return file{data: data, mode: 0o644} }

// A tree maps paths below a prefix to files.
type tree map[string]file

func (t tree) paths() []string { return slices.Sorted(maps.Keys(t)) }

// A kit is what the programs say of themselves.
type kit struct {
	version  string
	programs []manual.Command
}

// readKit takes the list of programs from cmd/, since dir may also hold some that are no more.
func readKit(dir string) (k kit, err error) {
	sources, err := os.ReadDir("cmd")
	if err != nil {
		return k, err
	}
	for _, source := range sources {
		if !source.IsDir() {
			continue
		}
		p, err := manual.Read(filepath.Join(dir, source.Name()))
		if err != nil {
			return k, err
		}
		k.programs = append(k.programs, p)
	}
	said, err := exec.Command(filepath.Join(dir, "crew"), "--version").Output()
	k.version = strings.TrimPrefix(strings.TrimSpace(string(said)), "crew version ")
	return k, err
}

// names are those by which a program is on PATH.
func (f flavour) names(program string) []string {
	switch {
	case !slices.Contains(commonWords, program):
		return []string{program}
	case f.modest:
		return []string{"crew-" + program}
	}
	return []string{program, "crew-" + program}
}

// layOut arranges the programs in dir, which may be for another platform. Every link is relative,
// so the tree works wherever it is put.
func (k kit) layOut(dir string, f flavour) (tree, error) {
	t := tree{}
	var public []manual.Command
	var names []string
	for _, p := range k.programs {
		data, err := os.ReadFile(filepath.Join(dir, p.Path))
		if err != nil {
			return nil, err
		}
		t[path.Join(programDir, p.Path)] = file{data: data, mode: 0o755}
		for _, name := range f.names(p.Path) {
			t["bin/"+name] = file{target: path.Join("..", programDir, p.Path)}
			public = append(public, p.CalledAs(name))
		}
		names = append(names, f.names(p.Path)[0])
	}
	var failed error
	made := func(data []byte, err error) file {
		failed = errors.Join(failed, err)
		return text(data)
	}
	for _, p := range public {
		t["share/man/man1/"+p.Path+".1"] = made(p.Page(k.version, names))
		p = p.Adopt(public)
		t["share/bash-completion/completions/"+p.Path] = made(p.Completion("bash"))
		t[f.zshDir+"/_"+p.Path] = made(p.Completion("zsh"))
		t["share/fish/vendor_completions.d/"+p.Path+".fish"] = made(p.Completion("fish"))
	}
	return t, failed
}
