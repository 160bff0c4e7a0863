package run

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/google/uuid"

	"nightcrew/pkg/board"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/proc"
	"nightcrew/pkg/runner"
	"nightcrew/pkg/task"
)

// Ask calls the client once with no tools, for an answer in the form of schema.
func (w *Wrapper) Ask(ctx context.Context, question, schema string) (runner.Result, error) {
	cell, err := w.Cell(w.Disposable())
	if err != nil {
		return runner.Result{}, err
	}
	s, err := w.seat(cell)
	if err = errors.Join(err, os.MkdirAll(cell.Dir, 0o700)); err != nil {
		return runner.Result{}, err
	}
	s.request.Schema = schema
	return w.call(ctx, s, question)
}

// converse calls the client with its crew-* commands relayed. A conversation that cannot be
// resumed is replaced by a new one, once.
func (w *Wrapper) converse(ctx context.Context, s seat, brief func(resumed bool) string) (runner.Result, error) {
	server, err := w.serveRelay()
	if err != nil {
		return runner.Result{}, err
	}
	defer server.Close()
	s.request.Resume = w.Run.Resumed
	first, err := w.call(ctx, s, brief(w.Run.Resumed && w.Run.Session == w.Task.Session))
	if err != nil || !s.request.Resume || !first.Unresumable {
		return first, err
	}
	start := *w.Run.Start
	start.Session, start.Resumed = uuid.NewString(), false
	if err := w.Board.Update("", func(tx *board.Tx) error { w.record(tx, "restarted", start); return nil }); err != nil {
		return first, err
	}
	s.request.Session, s.request.Resume = start.Session, false
	second, err := w.call(ctx, s, brief(false))
	second.Usage = second.Plus(first.Usage)
	return second, err
}

func (w *Wrapper) call(ctx context.Context, s seat, brief string) (runner.Result, error) {
	s.request.Brief = runner.RedactText(brief, w.Secrets)
	if err := os.WriteFile(w.Crew.RunFile(w.Run.ID, "brief.md"), []byte(s.request.Brief), 0o600); err != nil {
		return runner.Result{}, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s.request.Stop = stop
	client := runner.New(s.request)
	call, err := client.Call()
	if err != nil {
		return runner.Result{}, err
	}
	transcript, err := w.openLog(TranscriptLog)
	if err != nil {
		return runner.Result{}, err
	}
	stderr, err := w.openLog(stderrLog)
	if err != nil {
		return runner.Result{}, errors.Join(err, transcript.Close())
	}
	exit, err := w.exec(ctx, s.cell.with(nil, call.Write), proc.Command{
		Argv: call.Argv, Env: call.Env, Stdin: bytes.NewReader(call.Stdin),
		Stdout: io.MultiWriter(client, transcript), Stderr: stderr, Timeout: s.request.Role.Timeout.Duration,
	})
	if unkept := errors.Join(transcript.Close(), stderr.Close()); unkept != nil {
		cli.Warn("agent-wrap", fmt.Errorf("run %d's logs are not whole: %w", w.Run.ID, unkept))
	}
	return client.Result(exit, stderr.tail.String()), err
}

// Ending is what a client's result says by itself. Its outcome is "" if the client ended cleanly.
func (w *Wrapper) Ending(r runner.Result) task.Ending {
	e := task.Ending{Outcome: r.Failure, Cause: r.Cause, Usage: r.Usage, ResetsAt: r.ResetsAt}
	if (e.Outcome == task.OutLimited || e.Outcome == task.OutAuth) && e.Tokens == (task.Tokens{}) {
		e.CostUSD = new(0.0) // the provider never answered, so it billed nothing
	}
	e.Window = r.Window
	if r.Started && !r.Unresumable {
		e.Resume = cmp.Or(r.Session, w.Run.Session)
	}
	if usual := w.Crew.RunCap(w.Run.Role); r.OverBudget && (usual == 0 || w.Run.Reserve < usual) {
		e.Outcome = task.OutStopped // it had only what a wider cap had left, which is not the task's fault
	}
	return e
}
