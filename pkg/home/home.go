// Package home knows where a crew keeps things, and reads its settings, roles and secrets.
//
// People write those files, so each is checked whole as it is read. A method named problem returns
// the first thing that is wrong, with what to do about it, or "". Every program links this package,
// so nothing in it runs at start-up.
package home

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"nightcrew/pkg/fault"
)

// The variables that tell a program which crew it belongs to and, inside a run, who is calling.
const (
	HomeVar = "CREW_HOME"
	RoleVar = "CREW_ROLE"
	TaskVar = "CREW_TASK"
	RunVar  = "CREW_RUN"
)

// Usual is the crew's home within the user's, where CREW_HOME names no other.
const Usual = ".nightcrew"

// A Home is the absolute path of a crew's folder.
type Home string

// Locate returns $CREW_HOME, else ~/.nightcrew, whether or not it exists.
func Locate() (Home, error) {
	dir := os.Getenv(HomeVar)
	if dir == "" {
		user, err := os.UserHomeDir()
		if err != nil {
			return "", fault.Config("%v; set %s", err, HomeVar)
		}
		dir = filepath.Join(user, Usual)
	}
	dir, err := filepath.Abs(dir)
	return Home(dir), err
}

// Find is Locate for a home that must exist.
func Find() (Home, error) {
	h, err := Locate()
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(h.SettingsFile()); errors.Is(err, fs.ErrNotExist) {
		return "", fault.Config("%s does not exist; run `crew init`, or set %s", h.SettingsFile(), HomeVar)
	}
	return h, nil
}

// Path joins names onto the home.
func (h Home) Path(names ...string) string {
	return filepath.Join(append([]string{string(h)}, names...)...)
}

// SettingsFile is crew.toml.
func (h Home) SettingsFile() string { return h.Path("crew.toml") }

// SecretsFile is secrets.env.
func (h Home) SecretsFile() string { return h.Path("secrets.env") }

// BoardFile is the SQLite board.
func (h Home) BoardFile() string { return h.Path("board.db") }

// LedgerFile is the JSONL ledger.
func (h Home) LedgerFile() string { return h.Path("ledger.jsonl") }

// WakeFile exists for as long as a tick is wanted.
func (h Home) WakeFile() string { return h.Path("wake") }

// ClaudeDir holds what the Claude Code client keeps for the crew: the login, and a folder for each role.
func (h Home) ClaudeDir() string { return h.Path("claude") }

// Mailbox is the Maildir of a role or of the owner.
func (h Home) Mailbox(name string) string { return h.Path("mail", name) }

// IDs lists the tasks or runs that have a folder in dir, such as "work" or "runs".
func (h Home) IDs(dir string) (ids []int64, err error) {
	entries, err := os.ReadDir(h.Path(dir))
	for _, e := range entries {
		if id, err := strconv.ParseInt(e.Name(), 10, 64); err == nil && strconv.FormatInt(id, 10) == e.Name() {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// RunDir holds a run's lock, brief, transcript and logs.
func (h Home) RunDir(id int64) string { return h.Path("runs", strconv.FormatInt(id, 10)) }

// RunFile is one file in a run's folder.
func (h Home) RunFile(id int64, name string) string { return filepath.Join(h.RunDir(id), name) }

// WorkDir is a task's own checkout.
func (h Home) WorkDir(task int64) string { return h.Path("work", strconv.FormatInt(task, 10)) }

// AttachedDir holds what a task's verdict attached.
func (h Home) AttachedDir(task int64) string { return h.Path("attached", strconv.FormatInt(task, 10)) }

// LockFile names a crew-wide lock. Lock files are never deleted.
func (h Home) LockFile(name string) string { return h.Path(name + ".lock") }

// Wake asks for a tick. The file's existence is the request, and dispatch removes it before it
// looks, so that a request made during a tick is still there afterwards.
func (h Home) Wake() error {
	if err := os.WriteFile(h.WakeFile(), []byte("\n"), 0o600); err != nil {
		return fmt.Errorf("wake the scheduler: %w", err)
	}
	return nil
}

// Woken takes a pending request for a tick, and reports whether there was one.
func (h Home) Woken() bool { return os.Remove(h.WakeFile()) == nil }

// AskToStop asks a run's wrapper to stop it and save its work. No pid is involved.
func (h Home) AskToStop(run int64) error {
	if err := os.MkdirAll(h.RunDir(run), 0o700); err != nil {
		return err
	}
	return os.WriteFile(h.RunFile(run, "stop"), nil, 0o600)
}

// AskedToStop reports whether AskToStop was called for the run.
func (h Home) AskedToStop(run int64) bool {
	_, err := os.Stat(h.RunFile(run, "stop"))
	return err == nil
}

// Environ is what a toolkit program needs in order to find this home.
func (h Home) Environ() []string { return []string{HomeVar + "=" + string(h)} }

// Program is the path of one of the toolkit's programs, which all lie in one folder.
func Program(name string) string { return filepath.Join(ProgramDir(), name) }

// ProgramDir is the folder that the running program really lies in.
func ProgramDir() string {
	self, _ := os.Executable() // fails only without /proc; starting a sibling then names the path
	if resolved, err := filepath.EvalSymlinks(self); err == nil {
		self = resolved
	}
	return filepath.Dir(self)
}

// Resolve makes a configured path absolute: ~ is the user's home, and the rest is relative to the crew's.
func (h Home) Resolve(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	if user, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return filepath.Join(user, path[1:])
	}
	return h.Path(path)
}

func (h Home) resolveAll(paths []string) (resolved []string) {
	for _, path := range paths {
		resolved = append(resolved, h.Resolve(path))
	}
	return resolved
}

// resolveProgram is Resolve that leaves a bare name to be found on PATH.
func (h Home) resolveProgram(program string) string {
	if strings.Contains(program, "/") {
		return h.Resolve(program)
	}
	return program
}

// expandProgram is for a command that runs in a checkout, where a relative path must stay as it is.
func (h Home) expandProgram(command []string) {
	if len(command) > 0 && strings.HasPrefix(command[0], "~/") {
		command[0] = h.Resolve(command[0])
	}
}
