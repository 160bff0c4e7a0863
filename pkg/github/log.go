package github

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/proc"
	"nightcrew/pkg/runner"
	"nightcrew/pkg/task"
)

const (
	// maxEvidence keeps evidence within what a brief quotes whole.
	maxEvidence = 5_500
	maxFailures = 3
	// maxLog is how much of a log's end is searched.
	maxLog = 4 << 20
)

// Evidence is the relevant part of what the failed checks said, bounded and redacted. A log that
// cannot be had is no error: the failure stands without it.
func (c Client) Evidence(ctx context.Context, failed []Check) string {
	var out strings.Builder
	shown := failed[:min(len(failed), maxFailures)]
	for _, check := range shown {
		head := fmt.Sprintf("%s: %s %s", cli.Line(c.clean(check.Name), 100), check.Conclusion, cli.Line(c.clean(check.URL), 200))
		room := maxEvidence/len(shown) - len(head) - 40
		said := task.Clip(c.clean(check.Output.Title+"\n"+check.Output.Summary), room)
		if check.App.Slug == actions {
			if log, err := c.log(ctx, check.ID); err == nil {
				said = excerpt(c.clean(log), room)
			} else {
				said = "no log: " + err.Error()
			}
		}
		fmt.Fprintf(&out, "%s\n%s\n\n", head, strings.TrimSpace(said))
	}
	if more := len(failed) - len(shown); more > 0 {
		fmt.Fprintf(&out, "%d more failed.", more)
	}
	return strings.TrimSpace(out.String())
}

// log gets a job's log, which GitHub serves as soon as that job has ended.
func (c Client) log(ctx context.Context, job int64) (string, error) {
	path, tail := c.path("actions/jobs/%d/logs", job), proc.NewTail(maxLog)
	err := c.api(ctx, nil, tail, path, "--allow-escape-sequences")
	if err != nil && strings.Contains(err.Error(), "unknown flag") { // an older gh, which allows them anyway
		err = c.api(ctx, nil, tail, path)
	}
	return tail.String(), err
}

// clean comes before any cut, which could leave half a secret.
func (c Client) clean(text string) string { return runner.RedactText(plain(text), c.Secrets) }

// plain drops colours, control characters, and the time that starts each line of a log.
func plain(text string) string {
	text = regexp.MustCompile(`(?m)\x1b\[[0-9;?]*[A-Za-z]|^\x{feff}?\d{4}-\d\d-\d\dT[\d:.]+Z ?`).ReplaceAllString(text, "")
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

// excerpt is the end of the first step that failed, after its first lines that look like failures.
func excerpt(log string, room int) string {
	const stepStart, errorMark = "\n##[group]Run ", "\n##[error]"
	if at := strings.Index(log, errorMark); at >= 0 {
		after, _, _ := strings.Cut(log[at:], stepStart)
		after, _, _ = strings.Cut(after, "\nPost job cleanup.")
		log = log[max(0, strings.LastIndex(log[:at], stepStart)):at] + after
	}
	if len(log) <= room {
		return log
	}
	var early string
	cut := len(log) - 2*room/3
	for _, found := range regexp.MustCompile(`(?m)^.*(?:FAIL|panic:|[Ee]rror\b|not ok ).*\n(?:[ \t].*\n){0,3}`).FindAllString(log[:cut], 20) {
		early += task.Clip(strings.TrimRight(found, "\n"), 400) + "\n"
	}
	early = task.Clip(early, room/3)
	return early + "[…]\n" + strings.ToValidUTF8(log[len(log)-room+len(early):], "")
}
