package world

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// ErrDryRun means that the switch is off.
var ErrDryRun = errors.New(DryRunVar + " is set")

// DryRun reports that every way out is closed. A value that nobody foresaw closes them.
func DryRun() bool {
	switch os.Getenv(DryRunVar) {
	case "", "0", "false", "no", "off":
		return false
	}
	return true
}

// Rehearsing reports a dry run in a copy of the home, where work goes on with a stand-in model.
func Rehearsing() bool { return DryRun() && os.Getenv(StageVar) != "" }

// OnStage is the path of a file in the rehearsal's folder.
func OnStage(name string) string { return filepath.Join(os.Getenv(StageVar), name) }

// Previewing reports a dry run in a real home, where no task may be started and nothing edited.
func Previewing() bool { return DryRun() && !Rehearsing() }

// JournalFile lies in the home, and has a Withheld on each line.
const JournalFile = "dry-run.jsonl"

// Journal is the path of the JournalFile. Without one, as outside a program, nothing is recorded.
var Journal string

// Withheld is something that a dry run did not do.
type Withheld struct {
	Time    time.Time `json:"time"`
	Program string    `json:"program"`
	Would   string    `json:"would"`
}

// recorded keeps a program that asks again and again from filling the journal.
var recorded sync.Map

// Outbound must be asked before anything leaves the machine. what reads like "push main to origin",
// and holds no secret. In a dry run it records that, and returns ErrDryRun.
func Outbound(what string) error {
	if !DryRun() {
		return nil
	}
	refusal, now := fmt.Errorf("did not %s: %w", what, ErrDryRun), Now()
	if last, known := recorded.Load(what); Journal == "" || known && now.Sub(last.(time.Time)) < time.Hour {
		return refusal
	}
	recorded.Store(what, now)
	f, err := os.OpenFile(Journal, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		err = errors.Join(json.NewEncoder(f).Encode(Withheld{now.UTC(), filepath.Base(os.Args[0]), what}), f.Close())
	}
	if err != nil {
		return fmt.Errorf("%w; and that is not on record: %w", refusal, err)
	}
	return refusal
}
