package task

import (
	"fmt"
	"time"
)

// A Stage is how far a release has come.
type Stage string

// The stages. A release is Queued twice if the owner has to be asked in between.
const (
	Queued Stage = "queued"
	Asked  Stage = "asked"
	// Each of these three is on the board before its command starts.
	Deploying   Stage = "deploying"
	Checking    Stage = "checking"
	RollingBack Stage = "rolling_back"
	// Withheld ends a release for which no command ran.
	Withheld   Stage = "withheld"
	Deployed   Stage = "deployed"
	RolledBack Stage = "rolled_back"
	Broken     Stage = "failed"
	Unknown    Stage = "unknown"
)

// UnderWay reports that a deploy's commands may be running.
func (s Stage) UnderWay() bool { return s == Deploying || s == Checking || s == RollingBack }

// A Release is one go at deploying one commit.
type Release struct {
	// Task is the one that prepared it, if any did.
	Task int64 `json:"task,omitempty"`
	// Commit is as it was typed, or "" for the branch's tip, until the first run has fixed it.
	Commit   string    `json:"commit"`
	Command  string    `json:"command"`
	Stage    Stage     `json:"stage"`
	Since    time.Time `json:"since"`
	Reason   string    `json:"reason,omitempty"`
	Approved bool      `json:"approved"`
	Question int64     `json:"question,omitempty"`
	// AwaitsCI means that the gate has passed, and CI has been asked.
	AwaitsCI bool `json:"awaits_ci,omitempty"`
	// Run is the last run that is accounted for. Lost counts those that died before any command.
	Run  int64 `json:"run,omitempty"`
	Lost int   `json:"lost,omitempty"`
}

// An Advance is the owner's approval, given before the commit exists. It serves once.
type Advance struct {
	// Task is the one whose end it is for: the release that follows Goal, or Goal itself.
	Task    int64     `json:"task"`
	Goal    int64     `json:"goal"`
	Command string    `json:"command"`
	Until   time.Time `json:"until"`
}

// A Shipment is all that the board keeps about one project's deploys.
type Shipment struct {
	Project string `json:"project"`
	// Release is the latest one.
	Release
	// Live is the last commit that was deployed and found healthy.
	Live    string   `json:"live,omitempty"`
	Advance *Advance `json:"advance,omitempty"`
	// Seen is the last of Shipper's tasks that was dealt with.
	Seen int64 `json:"seen,omitempty"`
}

// Chore is the name of the project's deploy.
func (s Shipment) Chore() string { return "deploy:" + s.Project }

// Summary says in a line how the latest release stands.
func (s Shipment) Summary() string {
	words := map[Stage]string{
		Queued: "is queued", Asked: fmt.Sprint("waits for your answer to question ", s.Question),
		Deploying: "is being deployed", Checking: "is being checked", RollingBack: "is being rolled back",
		Withheld: "was not deployed", Deployed: "is deployed", RolledBack: "was rolled back",
		Broken: "failed, and needs you", Unknown: "was cut short, and needs you",
	}[s.Stage]
	if s.Reason != "" {
		words += ": " + s.Reason
	}
	if s.Commit == "" {
		return s.Project + " " + words
	}
	return fmt.Sprintf("%s at %.10s %s", s.Project, s.Commit, words)
}
