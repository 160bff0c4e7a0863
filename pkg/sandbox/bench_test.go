package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	"nightcrew/pkg/crewtest"
)

// BenchmarkStart times `true`, bare and under a run's policy, with its temp folder's parent
// among more and more neighbours.
func BenchmarkStart(b *testing.B) {
	helper := crewtest.Programs(b, "crew-confine") + "/crew-confine"
	start := func(argv []string) func(*testing.B) {
		return func(b *testing.B) {
			for b.Loop() {
				must(b, exec.Command(argv[0], argv[1:]...).Run())
			}
		}
	}
	b.Run("bare", start([]string{"true"}))
	for name, n := range map[string]struct{ files, folders int }{"usual": {}, "5000files": {files: 5000}, "5000folders": {folders: 5000}} {
		root := scratch(b)
		must(b, os.Chmod(root, 0o700|os.ModeSticky))
		p := Policy{
			Write: []string{root + "/user/crew/work/1", root + "/user/crew/cache", root + "/tmp/1"},
			Hide:  append(Credentials(root+"/user"), root+"/user/crew", root+"/tmp"),
		}
		for _, dir := range p.Write {
			must(b, os.MkdirAll(dir, 0o700))
		}
		for i := range n.files {
			must(b, os.WriteFile(fmt.Sprint(root, "/", i), nil, 0o600))
		}
		for i := range n.folders {
			must(b, os.Mkdir(fmt.Sprint(root, "/", i), 0o700))
		}
		b.Run(name, start(p.Wrap(helper, []string{"true"})))
	}
}
