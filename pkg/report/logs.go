package report

import (
	"bufio"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/home"
	"nightcrew/pkg/run"
	"nightcrew/pkg/runner"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// Logs prints a run's transcript or gate log in readable form, and how the run ended. With follow
// it goes on until the run has.
func Logs(w io.Writer, h home.Home, b *board.Board, id int64, follow bool) error {
	r, err := b.Run(id)
	if err != nil {
		return err
	}
	p := page{w: w}
	p.say("== %s, claimed %s", r.Name(), Clock(r.Claimed))
	over := func() (_ bool, err error) {
		r, err = b.Run(id)
		return !follow || r.Ending != nil || run.Orphaned(h, r), err
	}
	for i, names := 0, logsOf(h, r); i < len(names); i++ {
		log := &growing{path: h.RunFile(id, names[i]), over: over}
		if info, err := os.Stat(log.path); i > 0 && err == nil && info.Size() > 0 {
			p.say("== %s", names[i])
		}
		if err := errors.Join(runner.Render(w, log), log.close()); err != nil {
			return err
		}
		if i == 0 {
			names = logsOf(h, r) // more may have appeared while that was followed
		}
	}
	p.say("== %s", Outcome(r))
	return p.err
}

// logsOf names a run's main log, which may not exist yet, and then all others that it has.
func logsOf(h home.Home, r task.Run) []string {
	main := run.GateLog
	if r.Step.ByAgent() {
		main = run.TranscriptLog
	}
	others, _ := fs.Glob(os.DirFS(h.RunDir(r.ID)), "*.log") // fails only on a bad pattern
	return append([]string{main}, slices.DeleteFunc(others, func(name string) bool { return name == main })...)
}

// A Log is one of a run's logs in readable form. Cut means that it lacks its beginning.
type Log struct {
	Name, Text string
	Cut        bool
}

// Tails returns those of a run's logs that hold anything, each made from its last limit bytes.
func Tails(h home.Home, r task.Run, limit int64) (logs []Log, err error) {
	for _, name := range logsOf(h, r) {
		log, err := tail(h.RunFile(r.ID, name), limit)
		log.Name = name
		if log.Text != "" || log.Cut {
			logs = append(logs, log)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return logs, nil
}

func tail(path string, limit int64) (log Log, err error) {
	f, err := os.Open(path)
	if err != nil {
		return log, err
	}
	defer f.Close()
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return log, err
	}
	end := bufio.NewReader(io.NewSectionReader(f, max(size-limit, 0), limit))
	if log.Cut = size > limit; log.Cut {
		_, _ = end.ReadString('\n') // half a line; Render meets any error again
	}
	var text strings.Builder
	err = runner.Render(&text, end)
	log.Text = text.String()
	return log, err
}

// growing reads a file that may not exist yet, and ends only when nothing more can be written to it.
type growing struct {
	path string
	file *os.File
	over func() (bool, error)
}

func (g *growing) Read(p []byte) (n int, err error) {
	err = world.Poll(context.Background(), 100*time.Millisecond, func() (bool, error) {
		if n, err = g.read(p); n > 0 || !errors.Is(err, io.EOF) {
			return true, err
		}
		if over, err := g.over(); !over || err != nil {
			return false, err
		}
		n, err = g.read(p) // it may have grown just before the end
		return true, err
	})
	return n, err
}

func (g *growing) read(p []byte) (n int, err error) {
	if g.file == nil {
		if g.file, err = os.Open(g.path); errors.Is(err, fs.ErrNotExist) {
			return 0, io.EOF
		} else if err != nil {
			return 0, err
		}
	}
	return g.file.Read(p)
}

func (g *growing) close() error {
	if g.file == nil {
		return nil
	}
	return g.file.Close()
}
