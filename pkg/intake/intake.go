// Package intake turns the stack traces in a log into tasks.
//
// A log is read as a stream, in bounded memory. Each process that a line's prefix names is followed
// apart from the others, and its trace ends with its first other line or after a quiet second.
// Traces with one signature are one crash, which has one task for good. The board keeps the counts
// and the rate limit, so several readers may run at once and a restart forgets neither.
//
// Whoever can make a program log can write this text. So it is redacted, bounded and fenced, and
// only names of a strict form reach a title.
package intake

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/home"
	"nightcrew/pkg/runner"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

const (
	// tick is how often quiet sources are looked at.
	tick = 500 * time.Millisecond
	// recount is how long a crash that was just recorded is only counted in memory.
	recount = time.Minute
	// maxLine is how much of a line is read, and maxCrashes how many crashes are held.
	maxLine    = 4096
	maxCrashes = 1000
)

// An Intake reads one log.
type Intake struct {
	Desk *desk.Desk
	// Spec has the role, the project as typed, and the priority of the tasks.
	Spec task.Spec
	// PerHour is how many tasks may be filed or reopened for the project in any hour.
	PerHour int
	// Grace is how long after its task is done a crash is put down to the old program.
	Grace time.Duration
	// Out is told of each crash whenever it is recorded.
	Out func(Sighting) error

	secrets home.Secrets
	crashes []*crash
	dropped int
}

// A crash counts the traces of a signature since it was last recorded, and holds the first of them.
type crash struct {
	trace
	count int
	tried time.Time
}

// Run reads until the log or ctx ends, and records what is left.
func (in *Intake) Run(ctx context.Context, log io.Reader) (err error) {
	if in.Spec, err = in.Desk.Template("ingest", in.Spec); err != nil {
		return err
	}
	if in.secrets, err = in.Desk.Home.Secrets(); err != nil {
		return err
	}
	var unread error
	lines := make(chan string, 256)
	go func() {
		defer close(lines)
		unread = readLines(log, lines)
	}()
	s, ticker := newSplitter(in.count), time.NewTicker(tick)
	defer ticker.Stop()
	for {
		select {
		case line, open := <-lines:
			if !open {
				return errors.Join(in.finish(s), unread)
			}
			s.add(line)
		case <-ctx.Done():
			return in.finish(s)
		case <-ticker.C:
			s.tick()
			if err := in.record(false); err != nil { // the counts are kept, and tried again
				cli.Warn("crew-board", err)
			}
			ticker.Reset(tick) // time spent on the board is no sign that a source was quiet
		}
	}
}

func readLines(log io.Reader, lines chan<- string) error {
	r := bufio.NewReaderSize(home.Text(log), maxLine)
	for skipping := false; ; {
		line, more, err := r.ReadLine()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("read the log: %w", err)
		}
		if !skipping {
			lines <- string(line)
		}
		skipping = more
	}
}

func (in *Intake) count(t trace) {
	i := slices.IndexFunc(in.crashes, func(c *crash) bool { return c.signature == t.signature })
	if i < 0 {
		if len(in.crashes) >= maxCrashes {
			in.dropped += in.crashes[0].count
			in.crashes = slices.Delete(in.crashes, 0, 1)
		}
		i, in.crashes = len(in.crashes), append(in.crashes, &crash{})
	}
	c := in.crashes[i]
	if c.count++; c.count == 1 {
		c.trace = trace{t.signature, runner.RedactText(t.title, in.secrets), excerpt(t.text, in.secrets)}
	}
}

func (in *Intake) finish(s *splitter) error {
	s.flush()
	err := in.record(true)
	for _, c := range in.crashes {
		in.dropped += c.count
	}
	if len(in.crashes) == 0 {
		cli.Warn("crew-board", errors.New("the log held no Go, Node or Python stack trace"))
	}
	if in.dropped > 0 && err == nil {
		cli.Warn("crew-board", fmt.Errorf("traces left without a task: %d, over the limit of %d tasks an hour; read the log again later, or raise --per-hour",
			in.dropped, in.PerHour))
	}
	return err
}

// record writes the counts that are due, or all of them, in one transaction.
func (in *Intake) record(all bool) error {
	now := world.Now()
	var due []*crash
	for _, c := range in.crashes {
		if c.count > 0 && (all || now.Sub(c.tried).Abs() >= recount) {
			c.tried, due = now, append(due, c)
		}
	}
	if len(due) == 0 {
		return nil
	}
	sightings, err := in.commit(due)
	if err != nil {
		return err
	}
	for i, s := range sightings {
		if s.Task != 0 {
			due[i].count = 0
			err = errors.Join(err, in.Out(s))
		}
	}
	return err
}
