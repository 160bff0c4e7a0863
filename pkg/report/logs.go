package report

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/home"
	"nightcrew/pkg/run"
	"nightcrew/pkg/runner"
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
	p.say("== %s, claimed %s", r.Name(), clock(r.Claimed))
	over := func() (_ bool, err error) {
		r, err = b.Run(id)
		return !follow || r.Ending != nil || run.Orphaned(h, r), err
	}
	main := run.GateLog
	if r.Step.ByAgent() {
		main = run.TranscriptLog
	}
	for _, name := range []string{main, run.SetupLog, run.StderrLog, run.WrapperLog} {
		log := &growing{path: h.RunFile(id, name), over: over}
		if info, err := os.Stat(log.path); name != main && err == nil && info.Size() > 0 {
			p.say("== %s", name)
		}
		if err := errors.Join(runner.Render(w, log), log.close()); err != nil {
			return err
		}
	}
	p.say("== %s", Outcome(r))
	return p.err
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
