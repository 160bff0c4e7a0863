package service

// A Job is one of the toolkit's programs on a timer.
type Job struct {
	Program string
	Args    []string
	// Minutes is the time between firings. It divides 60.
	Minutes int
	// OnWake also starts the job whenever the home's wake file exists.
	OnWake bool
}

const tickMinutes = 5

// Jobs is everything that gets installed. A line here is all that a new job needs.
var Jobs = []Job{
	{Program: "dispatch", Args: []string{"--timer"}, Minutes: tickMinutes, OnWake: true},
	{Program: "watchdog", Minutes: 2},
	{Program: "guardian", Minutes: 10},
}

// Firings lists the minutes of the hour at which the job starts.
func (j Job) Firings() (minutes []int) {
	for m := 0; m < 60; m += j.Minutes {
		minutes = append(minutes, m)
	}
	return minutes
}
