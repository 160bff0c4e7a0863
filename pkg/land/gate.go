package land

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/brief"
	"nightcrew/pkg/git"
	"nightcrew/pkg/home"
	"nightcrew/pkg/run"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// trusted is how long a pass clears the main branch of blame. It can turn red with no new commit,
// as when a certificate expires or a dependency changes.
const trusted = 30 * time.Minute

// killed is the status of a command that got SIGKILL.
const killed = 128 + 9

// fingerprint names a tree together with the commands that judge it.
func fingerprint(p run.Project, tree string) string {
	sum := sha256.Sum256([]byte(strings.Join([]string{p.Name, p.Setup, p.Gate, tree}, "\x00")))
	return fmt.Sprintf("%x", sum[:12])
}

// gate returns nil if the merge passes the project's gate, now or before.
func (l *landing) gate(ctx context.Context, m git.Merge) error {
	p := l.project.Resolve(l.project.Git.Files(m.Old)) // a change does not choose its own gate
	scaffold := p.Gate == home.Auto
	switch p = p.Resolve(l.cell.Fresh().Files(m.New)); p.Gate {
	case "":
		return nil
	case home.Auto:
		return refuse("the project has no test command", "Give it one that code can find: "+brief.Conventions)
	}
	id := fingerprint(p, m.Tree)
	if id == l.Task.Red {
		return finding{task.Ending{Outcome: task.OutRed, Red: id, Cause: "nothing has changed since the gate failed", Evidence: l.lastEvidence()}}
	}
	red, err := l.test(ctx, p, id, time.Time{})
	if red == nil || err != nil {
		return err
	}
	if !scaffold && l.Task.Kind != task.Fix {
		if err := l.blameMain(ctx, p, red); err != nil {
			return err
		}
	}
	return *red
}

func (l *landing) lastEvidence() (evidence string) {
	runs, _ := l.Board.RunsOf(l.Task.ID) // the cause stands without it
	for _, r := range runs {
		if r.Ending != nil && r.Outcome == task.OutRed {
			evidence = r.Evidence
		}
	}
	return evidence
}

// test runs the setup and the gate in the disposable checkout, unless its tree has passed since then.
func (l *landing) test(ctx context.Context, p run.Project, id string, since time.Time) (red *finding, err error) {
	if green, err := l.Board.Green(id, since); green || err != nil {
		return nil, err
	}
	for _, command := range [][2]string{{"setup", p.Setup}, {"gate", p.Gate}} {
		exit, output, err := l.Shell(ctx, l.cell, p, run.GateLog, command[1])
		switch {
		case err != nil:
			return nil, err
		case exit.Stopped:
			return nil, finding{task.Ending{Outcome: task.OutStopped, Cause: "the gate was stopped"}}
		case !exit.OK():
			if exit.Code == killed && !exit.TimedOut { // for want of memory, say: the same tree may well pass
				id = ""
			}
			return &finding{task.Ending{Outcome: task.OutRed, Red: id, Cause: "the " + command[0] + " " + exit.String(), Evidence: output}}, nil
		}
	}
	return nil, l.Board.Update(l.Actor(), func(tx *board.Tx) error {
		tx.Events = append(tx.Events, task.Event{Type: "gate.passed", Task: l.Task.ID, Run: l.Run.ID, Text: p.Gate, Green: id})
		return nil
	})
}

// blameMain finds out whether the branch fails without the change too. It must fail twice, so
// that one flaky test does not stop the project.
func (l *landing) blameMain(ctx context.Context, p run.Project, red *finding) error {
	var again *finding
	for range 2 {
		if err := l.clone(); err != nil {
			return err
		}
		tree, err := l.cell.Fresh().Tree()
		if err != nil {
			return err
		}
		if again, err = l.test(ctx, p, fingerprint(p, tree), world.Now().Add(-trusted)); again == nil || err != nil {
			return err
		}
		red.Red = "" // should main pass next time, the gate is flaky, and the change deserves another go
	}
	red.Ending = task.Ending{Outcome: task.OutWaiting, MainRed: true, Cause: "on " + p.Branch + " itself, " + again.Cause, Evidence: again.Evidence}
	return nil
}

// Passes runs the gate on a commit of the branch, in the run's disposable checkout, unless its
// tree has passed before. It returns nil if it does, and otherwise how the gate ended.
func Passes(ctx context.Context, w *run.Wrapper, p run.Project, commit string) (_ *task.Ending, err error) {
	switch p = p.Resolve(p.Git.Files(commit)); p.Gate {
	case "":
		return nil, nil
	case home.Auto:
		return &task.Ending{Outcome: task.OutRed, Cause: "the project has no test command"}, nil
	}
	l := &landing{Wrapper: w, project: p}
	if l.cell, err = w.Cell(w.Disposable()); err != nil {
		return nil, err
	}
	if err := l.clone(); err != nil {
		return nil, err
	}
	if err := l.cell.Fresh().Reset(commit); err != nil {
		return nil, err
	}
	tree, err := l.cell.Fresh().Tree()
	if err != nil {
		return nil, err
	}
	red, err := l.test(ctx, p, fingerprint(p, tree), time.Time{})
	if stopped, ok := errors.AsType[finding](err); ok {
		return &stopped.Ending, nil
	} else if red == nil {
		return nil, err
	}
	return &red.Ending, err
}
