package run

import (
	"cmp"
	"errors"
	"io"
	"os"

	"nightcrew/pkg/proc"
	"nightcrew/pkg/runner"
)

// The logs in a run's folder.
const (
	TranscriptLog = "transcript.jsonl"
	stderrLog     = "stderr.log"
	setupLog      = "setup.log"
	GateLog       = "gate.log"
	WrapperLog    = "wrapper.log"
)

// maxLog keeps a command that prints for ever from filling the disk.
const maxLog = 100 << 20

// maxEvidence is how much of the end of a log goes to whoever gets the task next.
const maxEvidence = 4000

// A log is a file in the run's folder that holds no secret, with its end at hand.
type log struct {
	io.WriteCloser
	tail *proc.Tail
	file *capped
}

func (w *Wrapper) openLog(name string) (*log, error) {
	f, err := os.OpenFile(w.Crew.RunFile(w.Run.ID, name), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	l := &log{tail: proc.NewTail(maxEvidence), file: &capped{file: f, room: maxLog}}
	l.WriteCloser = runner.Redact(io.MultiWriter(l.tail, l.file), w.Secrets)
	return l, err
}

func (l *log) Close() error {
	return errors.Join(l.WriteCloser.Close(), l.file.err, l.file.file.Close())
}

// capped never fails a write, because the command must go on and its output must still be read.
type capped struct {
	file *os.File
	room int
	err  error
}

func (c *capped) Write(p []byte) (int, error) {
	if c.room > 0 {
		_, err := c.file.Write(p)
		if c.room -= len(p); c.room <= 0 && err == nil {
			_, err = c.file.WriteString("\n[the log is cut here, at 100 MiB]\n")
		}
		c.err = cmp.Or(c.err, err)
	}
	return len(p), nil
}
