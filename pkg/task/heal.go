package task

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"time"
	"unicode"
)

// BreakerTasks is how many different tasks must fail alike, in a row, to open a breaker.
const BreakerTasks = 3

// heal opens the incidents that a run's ending shows, and closes those that it shows to be over.
func (c *Change) heal(t Task, r Run, rules Rules) {
	hs, provider := rules.Holds, r.providerScope()
	for _, h := range hs {
		if h.clearedBy(r) {
			c.Lift(h)
			if h.Key == KeyRedMain {
				c.Drop = append(c.Drop, fixKey(r.Project))
			}
		}
	}
	if r.Window != nil && r.Outcome != OutLimited {
		c.pace(provider, *r.Window, rules)
	}
	switch {
	case r.Unfit != "":
		c.Trip(hs, Hold{Scope: r.Unfit, Key: KeyUnfit, Who: ByOwner, Reason: fmt.Sprintf("%s cannot run: %s", r.Unfit, r.Cause)},
			time.Minute, "No attempt was spent. It is tried again by itself, or at once after `crew resume`.")
	case r.Outcome == OutAuth:
		c.Trip(hs, Hold{Scope: provider, Key: KeyProvider, Who: ByClock, Reason: "paused: " + r.Cause},
			time.Minute, "Work goes on by itself once the login does.")
	case r.Outcome == OutLimited && r.ResetsAt.After(c.Now):
		if old, _ := hs.Find(provider, KeyProvider); r.ResetsAt.After(old.Until) {
			c.Place(hs, Hold{Scope: provider, Key: KeyProvider, Who: ByClock, Incident: true, Until: r.ResetsAt, Reason: "paused: " + r.Cause},
				"Work goes on by itself at "+r.ResetsAt.Local().Format(time.RFC1123)+".")
		}
	case r.Outcome == OutLimited:
		c.Trip(hs, Hold{Scope: provider, Key: KeyProvider, Who: ByClock, Reason: "paused: " + r.Cause},
			time.Minute, "Work goes on by itself once the provider answers again.")
	case r.MainRed:
		c.redMain(t, r, rules)
	case r.Outcome == OutWaiting:
		c.Trip(hs, Hold{Scope: Only(t.ID), Key: KeyOverlap, Who: ByOwner, Reason: fmt.Sprintf("task %d cannot land: %s", t.ID, r.Cause)},
			time.Minute, "Nothing of yours was touched. It is tried again by itself, or at once by `crew run`.")
	case r.Signature != "":
		c.breaker(t, r, rules)
	}
}

// pace slows the team to one run at a time as a subscription's window nears the owner's
// reserve, so that runs in progress do not use it up, and stops the team at the reserve.
func (c *Change) pace(provider Scope, w Window, rules Rules) {
	h := Hold{Scope: provider, Key: KeyWindow, Who: ByClock, Until: w.ResetsAt, Spares: rules.Chief}
	used := fmt.Sprintf("%.0f%% of the subscription's window is used", 100*w.Used)
	switch old, known := rules.Holds.Find(provider, KeyWindow); {
	case rules.Reserve == 0 || !w.ResetsAt.After(c.Now) || known && !old.Single:
	case w.Used >= 1-rules.Reserve:
		h.Reason, h.Incident = "paused: "+used+", and the rest is kept for you", true
		c.Place(rules.Holds, h, "Work goes on by itself at "+w.ResetsAt.Local().Format(time.RFC1123)+", or at once after `crew resume`.")
	case w.Used >= 1-2*rules.Reserve && !known:
		h.Reason, h.Single = used, true
		c.Place(rules.Holds, h, "")
	}
}

// clearedBy reports that r shows the cause of a hold to be gone.
func (h Hold) clearedBy(r Run) bool {
	if h.Key == KeyRedMain {
		return r.Outcome == OutLanded && h.Scope == landingScope(r.Project)
	}
	if !h.Probe || !h.singles(r) || r.Claimed.Before(h.Since) {
		return false
	}
	switch h.Key {
	case KeyProvider:
		return !r.free() && (r.Outcome.Well() || r.Tokens != Tokens{})
	case KeyBreaker:
		return r.Outcome.Well() && h.Scope == r.breakerScope()
	}
	return !r.free() && r.Outcome != OutLost
}

func fixKey(project string) string { return "red-main:" + project }

func (c *Change) redMain(t Task, r Run, rules Rules) {
	c.Trip(rules.Holds, Hold{
		Scope: landingScope(r.Project), Key: KeyRedMain, Who: cmp.Or(rules.Mender, t.Role),
		Reason: "the main branch of " + r.Project + " fails its gate; only fixes land until it is green",
	}, 10*time.Minute, r.Evidence)
	c.Ensure = append(c.Ensure, t.Breed(Spec{
		Key: fixKey(r.Project), Kind: Fix, Role: cmp.Or(rules.Mender, t.Role), Project: r.Project,
		Title:  "Make the gate pass on the main branch of " + r.Project,
		Body:   "The gate failed twice on the main branch itself. The end of its output:\n\n" + r.Evidence,
		Accept: "The gate passes, with the cause mended and no test weakened or removed.",
	}))
}

func (r Run) breakerScope() Scope {
	if r.Step.ByAgent() {
		return RoleScope(r.Role)
	}
	return ProjectScope(r.Project)
}

func (c *Change) breaker(t Task, r Run, rules Rules) {
	scope := r.breakerScope()
	_, open := rules.Holds.Find(scope, KeyBreaker)
	tasks := []int64{r.Task}
	for _, earlier := range rules.Recent {
		if earlier.Signature != r.Signature && (earlier.Signature != "" || earlier.Outcome.Well()) {
			break
		}
		if earlier.Signature != "" && !slices.Contains(tasks, earlier.Task) {
			tasks = append(tasks, earlier.Task)
		}
	}
	if len(tasks) < BreakerTasks && !open {
		return
	}
	evidence := strings.TrimSpace(fmt.Sprintf("Tasks %v failed alike: %s\n\n%s", tasks, r.Cause, r.Evidence))
	c.Trip(rules.Holds, Hold{
		Scope: scope, Key: KeyBreaker, Who: ByClock,
		Reason: fmt.Sprintf("%s keeps failing: %s", scope, Clip(r.Cause, 200)),
	}, 10*time.Minute, evidence+"\n\nOne run at a time will try again; `crew resume` lets all go on.")
	if !open && rules.Planner != "" && scope != RoleScope(rules.Planner) && t.Depth+1 < MaxDepth {
		c.Ensure = append(c.Ensure, t.Breed(Spec{ // no project, or that project's breaker would hold it too
			Key: "breaker:" + string(scope), Role: rules.Planner, Title: "Find why " + string(scope) + " keeps failing", Body: evidence,
			Accept: "The common cause is named, and either mended by changing or filing tasks, or mailed to the owner.",
		}))
	}
}

// signature is "" for a run that did not fail, or whose failure says nothing about its role or
// project. Words with a digit in them, such as ids, times and hashes, do not count.
func signature(r Run) string {
	failed := slices.Contains([]Outcome{OutFailed, OutTimeout, OutNoProgress, OutRed}, r.Outcome)
	if !failed || r.free() || r.Outcome == OutTimeout && r.Changed {
		return ""
	}
	sum, text := fnv.New32a(), r.Cause
	if r.Outcome == OutRed {
		text += " " + r.Evidence
	}
	for word := range strings.FieldsSeq(text) {
		if !strings.ContainsFunc(word, unicode.IsDigit) {
			sum.Write([]byte(word))
		}
	}
	return fmt.Sprintf("%s-%08x", r.Outcome, sum.Sum32())
}
