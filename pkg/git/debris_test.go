package git

import (
	"strings"
	"testing"
)

func TestDebris(t *testing.T) {
	t.Parallel()
	const gitlink = "mkdir n; git update-index --add --cacheinfo 160000,1111111111111111111111111111111111111111,n"
	const fixture = `printf '<<<<<<< a\n1\n=======\n2\n>>>>>>> b\n' >fixture`
	for name, c := range map[string]struct {
		before, task string
		want         []string
	}{
		"abandoned rebase":   {"", diverge + "git rebase other || true", []string{"a:1 has a conflict marker"}},
		"half a conflict":    {"", `printf 'b\n++ b/other\n>>>>>>> theirs\r\n' >'x y'`, []string{"x y:3 has a conflict marker"}},
		"after a long line":  {"", `seq 100000 | tr -d '\n' >>b; printf '\n<<<<<<<' >>b`, []string{"b:3 has a conflict marker"}},
		"hidden from diff":   {"echo '* -diff' >.gitattributes", fixture, []string{"fixture:1 has"}},
		"markdown":           {"", `printf 'Heading\n=======\n<<<<<<<<<<\n <<<<<<< quoted\n' >README.md`, nil},
		"old markers":        {fixture, "mv fixture moved; echo more >>moved", nil},
		"dependencies":       {"", "mkdir -p w/node_modules/x; touch w/node_modules/x/1 w/node_modules/2; git add -f w", []string{"w/node_modules holds"}},
		"vendored":           {"mkdir node_modules; touch node_modules/1", "echo 2 >node_modules/2", nil},
		"vendored elsewhere": {"mkdir node_modules; touch node_modules/1", "mkdir -p w/node_modules; touch w/node_modules/1; git add -f w", []string{"w/node_modules holds"}},
		"gitlink":            {"", gitlink, []string{"n is a nested repository"}},
		"submodule moved":    {gitlink, "git update-index --cacheinfo 160000,2222222222222222222222222222222222222222,n", []string{"n is a submodule"}},
		"submodule":          {"", gitlink + "; git config -f .gitmodules submodule.lib.path n", nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := project(t, c.before)
			task, saved := work(t, r, c.task)
			merged, m := squash(t, r, task, saved.Commit)
			reasons, err := merged.Debris(m)
			ok(t, err)
			if m.New == "" || len(reasons) != len(c.want) || len(reasons) > 0 && !strings.HasPrefix(reasons[0], c.want[0]) {
				t.Errorf("got %q for %+v, want %q", reasons, m, c.want)
			}
		})
	}
}
