package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nightcrew/pkg/world"
)

// crew is the author of the commits that no role wrote.
const crew = "crew"

// settings outrank every configuration file, in a Repo and in a Checkout.
var settings = []string{
	"core.hooksPath=/dev/null", // a hook may be code that an agent wrote
	"core.fsmonitor=",          // empty, because before 2.36 "false" names a program
	"core.fsync=all",
	"core.fsyncMethod=fsync",
	"core.fsyncObjectFiles=true", // all there is before 2.36; later versions warn of it
	"core.quotePath=false",
	"gc.auto=0",
	"maintenance.auto=false",
	"submodule.recurse=false",
	"rerere.enabled=false",
}

// unattended keeps git from waiting for a person.
var unattended = []string{
	"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never",
	"GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true", "GIT_PAGER=cat",
}

// scripted gives messages that code can read, and keeps reading commands off index.lock.
var scripted = []string{"LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_NO_REPLACE_OBJECTS=1"}

// redirecting are the variables that would point git at another repository or index, as they do
// for a program that was started from a hook.
var redirecting = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH",
	"GIT_NAMESPACE", "GIT_PREFIX", "GIT_CONFIG", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE",
}

// Environ returns git's variables for an agent's or a gate's environment: an identity, no global
// or system configuration, and no prompt, editor or pager.
func Environ(author string) []string {
	return slices.Concat(identity(author), unattended, []string{"GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1"})
}

func identity(author string) []string {
	name, email := author+" (Nightcrew)", author+"@nightcrew.invalid"
	return []string{
		"GIT_AUTHOR_NAME=" + name, "GIT_AUTHOR_EMAIL=" + email,
		"GIT_COMMITTER_NAME=" + name, "GIT_COMMITTER_EMAIL=" + email,
	}
}

func (g command) as(author string) command {
	g.env = slices.Concat(g.env, identity(author))
	return g
}

// asOwner runs git in dir with this process's environment, where the owner's credentials are.
func asOwner(dir string) command {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(redirecting, name)
	})
	return command{dir: dir, env: slices.Concat(env, unattended, scripted), timeout: localTimeout}.as(crew)
}

// atTop is asOwner for the top of a repository: git will not fall back on one further up.
func atTop(dir string) command {
	g := asOwner(dir)
	if resolved, err := filepath.EvalSymlinks(absolute(dir)); err == nil {
		g.env = append(g.env, "GIT_CEILING_DIRECTORIES="+filepath.Dir(resolved))
	}
	return g
}

// isolated runs git in dir with nothing of the owner's. HOME is left out because git finds
// ignore and attribute files there whatever its configuration says.
func isolated(dir string) command {
	env := world.Inherit("PATH", "TMPDIR", "GIT_EXEC_PATH", "DEVELOPER_DIR")
	env = slices.Concat(env, Environ(crew), scripted, []string{"GIT_ATTR_NOSYSTEM=1"})
	return command{dir: dir, env: env, timeout: localTimeout}
}

// absolute returns path unchanged if there is no working directory, and leaves git to report it.
func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}
