package proc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

// Output runs a short command and returns its stdout. Any end but a clean one is an error, which
// reads as "exited with status 1: " and the end of stderr.
func Output(ctx context.Context, c Command) ([]byte, error) {
	var out bytes.Buffer
	complaint := NewTail(300)
	c.Stdout, c.Stderr = &out, complaint
	exit, err := Run(ctx, c)
	if err == nil && !exit.OK() {
		err = fmt.Errorf("%s: %s", exit, strings.Join(strings.Fields(complaint.String()), " "))
	}
	return out.Bytes(), err
}

// A Tail is a writer that keeps only the end of what it is given.
type Tail struct {
	limit int
	kept  []byte
}

// NewTail keeps the last limit bytes.
func NewTail(limit int) *Tail { return &Tail{limit: limit} }

func (t *Tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p[max(0, len(p)-t.limit):]...)
	if extra := len(t.kept) - t.limit; extra > 0 {
		t.kept = t.kept[:copy(t.kept, t.kept[extra:])]
	}
	return len(p), nil
}

// String is the kept text, without surrounding space or broken characters.
func (t *Tail) String() string { return strings.TrimSpace(strings.ToValidUTF8(string(t.kept), "")) }

// outputs copies a command's pipes apart from exec.Cmd, whose Wait would either hang on a
// leftover that holds a pipe or cut the output short.
type outputs struct {
	readers, writers []*os.File
	copying          sync.WaitGroup
	errs             [2]error
}

func (o *outputs) attach(cmd *exec.Cmd, stdout, stderr io.Writer) (err error) {
	if cmd.Stdout, err = o.pipe(stdout); err != nil || stderr == nil {
		cmd.Stderr = cmd.Stdout
		return err
	}
	cmd.Stderr, err = o.pipe(stderr)
	return err
}

func (o *outputs) pipe(to io.Writer) (io.Writer, error) {
	if _, isFile := to.(*os.File); isFile || to == nil {
		return to, nil
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	failure := &o.errs[len(o.readers)]
	o.readers, o.writers = append(o.readers, r), append(o.writers, w)
	o.copying.Go(func() {
		defer r.Close()
		if _, err := io.Copy(to, r); err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
			*failure = fmt.Errorf("keep the output: %w", err)
		}
	})
	return w, nil
}

func (o *outputs) closeChildEnds() {
	for _, w := range o.writers {
		_ = w.Close() // nothing was written through this end
	}
}

func (o *outputs) drain() error {
	for _, r := range o.readers {
		_ = r.SetReadDeadline(time.Now().Add(2 * time.Second)) // fails once the copy has ended
	}
	o.copying.Wait()
	return errors.Join(o.errs[:]...)
}
