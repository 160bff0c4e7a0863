package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"nightcrew/pkg/board"
	"nightcrew/pkg/brief"
	"nightcrew/pkg/durable"
	"nightcrew/pkg/git"
	"nightcrew/pkg/home"
	"nightcrew/pkg/loop"
	"nightcrew/pkg/proc"
	"nightcrew/pkg/relay"
	"nightcrew/pkg/runner"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// WorkFile holds, in a precheck's run folder, what a dry run would have given the model.
const WorkFile = "work.md"

// Precheck is the first stage of a loop's firing. It ends as idle, as done with a task for the
// work, or as failed, which the owner hears of.
func Precheck(ctx context.Context, w *Wrapper) task.Ending {
	f, err := w.firing(w.Run.Chore)
	if f.record.Name == "" {
		return Failed(err) // the next tick reports the loop's files
	}
	e, input, stale := task.Ending{}, "", f.refresh()
	if err == nil {
		input, e = f.gather(ctx)
	}
	if err == nil && e.Outcome != task.OutFailed {
		err = f.loop.State.Seal(w.Run.ID)
	}
	if err != nil {
		e = Failed(fmt.Errorf("the loop %s cannot keep its state: %w", f.loop.Name, err))
	}
	body := brief.LoopWork(f.loop.Prompt, input, stale)
	if e.Outcome == task.OutDone && world.Previewing() {
		_ = world.Outbound("give " + f.loop.Role + " the work of the loop " + f.loop.Name) // only for the record
		if err := os.WriteFile(w.Crew.RunFile(w.Run.ID, WorkFile), []byte(body), 0o600); err != nil {
			return Failed(err)
		}
	}
	if e.Outcome != task.OutStopped && !world.Previewing() {
		w.AtEnd = func(tx *board.Tx) error { return f.keepPrecheck(tx, body, stale) }
	}
	w.afterEnd = f.settle
	return e
}

// refresh fast-forwards the loop's checkout, or says why that is stale.
func (f *firing) refresh() (stale string) {
	if f.loop.Repo == "" {
		return ""
	}
	repo, err := git.Discover(f.loop.Repo)
	if err == nil {
		err = repo.Follow()
	}
	if err == nil || errors.Is(err, world.ErrDryRun) {
		return ""
	}
	return task.Clip(fmt.Sprintf("the checkout of the loop %s is stale: %v", f.loop.Name, err), 600)
}

// gather runs the precheck. Input past the limit is refused, because cutting it short would
// move the cursor over work that nobody has seen.
func (f *firing) gather(ctx context.Context) (input string, e task.Ending) {
	cell, err := f.cell(f.Disposable(), f.loop.State.Kept())
	if err != nil {
		return "", Failed(err)
	}
	if world.DryRun() && f.loop.Network {
		return f.replay("needs the network")
	}
	server, err := f.serveRelay()
	if err != nil {
		return "", Failed(err)
	}
	defer server.Close()
	cell = cell.with([]string{relay.DirVar + "=" + f.temp}, nil)
	cell.Dir = cmp.Or(f.loop.Repo, f.loop.Dir)
	out := proc.Head{Limit: loop.MaxInput + 1, Drain: true}
	e = f.script(ctx, cell, loop.Precheck, "", &out)
	switch {
	case e.Outcome == task.OutFailed && world.DryRun() && len(f.loop.Writable) > 0:
		return f.replay("failed without its writable folders")
	case e.Outcome != "":
		return "", e
	case len(out.Data) > loop.MaxInput:
		return "", Failed(fmt.Errorf("the precheck of the loop %s printed over 64 KiB; have it take fewer items at a time", f.loop.Name))
	}
	input = runner.RedactText(strings.TrimSpace(strings.ToValidUTF8(string(out.Data), "\uFFFD")), f.Secrets)
	if last, err := os.ReadFile(f.loop.State.Output()); !world.DryRun() && (err != nil || string(last) != input) {
		if err := durable.Write(f.loop.State.Output(), []byte(input), 0o600); err != nil {
			return "", Failed(err)
		}
	}
	return input, found(input, "")
}

// replay stands in for a precheck that a dry run cannot exercise.
func (f *firing) replay(why string) (string, task.Ending) {
	why = "the precheck of the loop " + f.loop.Name + " " + why
	input, err := home.ReadFile(f.loop.State.Output())
	if err != nil {
		return "", task.Ending{Outcome: task.OutUntried, Cause: why + ", and was not exercised"}
	}
	return input, found(input, why+"; its last real output was replayed")
}

func found(input, remark string) task.Ending {
	if input == "" {
		return task.Ending{Outcome: task.OutIdle, Cause: remark}
	}
	return task.Ending{Outcome: task.OutDone, Cause: remark}
}

func (f *firing) keepPrecheck(tx *board.Tx, body, stale string) error {
	holds, err := tx.Holds()
	earlier, unread := tx.Keyed(f.loop.Key())
	if err = errors.Join(err, unread); err != nil || earlier.ID != 0 { // the owner has revived an old task
		return err
	}
	f.record.Fired, f.record.Draft = f.Run.Claimed, 0
	broken := ""
	switch f.Run.Outcome {
	case task.OutFailed:
		broken = f.Run.Cause
	case task.OutDone:
		f.record.Draft = f.Run.ID
		if err = tx.Flush(); err == nil {
			f.record.Task, err = tx.Add(0, task.Spec{
				Key: f.loop.Key(), Kind: task.Loop, Role: f.loop.Role, Priority: 1, Title: "Loop " + f.loop.Name, Body: body, Author: task.Crew,
			}, task.Open)
		}
	default:
		f.record.Kept = f.Run.ID
	}
	f.record.Keep(tx, "fired")
	f.loop.Report(&tx.Change, holds, loop.KeyStale, stale, "The loop goes on with the files that are there.")
	f.loop.Report(&tx.Change, holds, loop.KeyPrecheck, broken,
		fmt.Sprintf("%s\n\nIt is tried again on its schedule, or at once by `loop-wrap run %s`.", f.Run.Evidence, f.loop.Name))
	return err
}
