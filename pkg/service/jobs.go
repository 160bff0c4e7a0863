package service

import (
	"slices"

	"nightcrew/pkg/home"
)

// A Job is one of the toolkit's programs, on a timer or resident.
type Job struct {
	Program string
	Args    []string
	// Minutes is the time between firings. It divides 60. With none, the job is resident.
	Minutes int
	// OnWake also starts the job whenever the home's wake file exists.
	OnWake bool
}

const tickMinutes = 5

// Jobs is what every home gets. A line here is all that a new job needs.
var Jobs = []Job{
	{Program: "dispatch", Args: []string{"--timer"}, Minutes: tickMinutes, OnWake: true},
	{Program: "watchdog", Minutes: 2},
	{Program: "guardian", Minutes: 10},
}

var chatJob = Job{Program: home.ChatProgram, Args: []string{"run"}}

func (in Installation) jobs() []Job {
	if in.Chat {
		return append(slices.Clone(Jobs), chatJob)
	}
	return Jobs
}

// Resident reports that the job always runs, and is started again when it fails.
func (j Job) Resident() bool { return j.Minutes == 0 }

// RestartChat is the command that restarts the chat bridge. Without a manager it can only start one.
func RestartChat(h home.Home) []string {
	switch in, _ := Installed(h); {
	case !in.Chat:
		return append([]string{home.Program(chatJob.Program)}, chatJob.Args...)
	case in.Manager == Launchd:
		return []string{"launchctl", "kickstart", "-k", target(in.paths(chatJob)[0])}
	}
	return []string{"systemctl", "--user", "restart", Prefix(h) + chatJob.Program + ".service"}
}

// Firings lists the minutes of the hour at which the job starts.
func (j Job) Firings() (minutes []int) {
	for m := 0; m < 60; m += j.Minutes {
		minutes = append(minutes, m)
	}
	return minutes
}
