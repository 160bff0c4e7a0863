package desk

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"nightcrew/pkg/board"
	"nightcrew/pkg/durable"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/runner"
	"nightcrew/pkg/task"
)

// An Attachment is a file's name and content.
type Attachment struct {
	Name string
	Data []byte
}

var verbs = map[task.Outcome]string{task.OutDone: "done", task.OutBlocked: "block", task.OutApproved: "approve", task.OutRejected: "reject"}

// Verdict records a run's verdict, which is applied when the run has ended and its files are saved.
// The owner's, or an outside worker's, is applied at once. token is that of a lease, or "".
func (d *Desk) Verdict(id int64, v task.Verdict, files []Attachment, token string) (err error) {
	if v.Text, err = d.remark(v.Text); err != nil {
		return err
	}
	switch {
	case v.Text == "" && (v.Outcome == task.OutBlocked || v.Outcome == task.OutRejected):
		return fault.Usage("say why, with --reason TEXT")
	case v.Score != nil && (*v.Score < 0 || *v.Score > 10):
		return fault.Usage("the score %d is out of range; use 0 to 10", *v.Score)
	}
	return d.do(verbs[v.Outcome], id, func(tx *board.Tx, t task.Task) error {
		if err := d.fits(t, v.Outcome, token); err != nil {
			return err
		}
		if v.Attached, err = d.keep(id, files); err != nil {
			return err
		}
		if d.IsOwner() {
			return d.apply(tx, t, v)
		}
		e := d.Run.Event("verdict", "")
		e.Verdict = &v
		tx.Events = append(tx.Events, e)
		return nil
	})
}

// fits refuses a verdict that the task is not waiting for.
func (d *Desk) fits(t task.Task, o task.Outcome, token string) error {
	judges := o == task.OutApproved || o == task.OutRejected
	switch {
	case d.Run.Step == task.StepWork && judges:
		return fault.Usage("only another role can judge this work; use `crew-board done` or `crew-board block`")
	case d.Run.Step == task.StepReview && o == task.OutDone:
		return fault.Usage("this run is a review; use `crew-board approve` or `crew-board reject`")
	case !d.IsOwner():
		return nil
	case t.Run != 0 || t.Status.Finished() || t.Intent != nil:
		return wrongStatus(t, "it takes no verdict now")
	case t.Lease != nil && token != t.Lease.Token && (token != "" || t.Leases > 1):
		return fault.Usage("task %d was claimed again; only its present holder can finish it, with --token", t.ID)
	case o == task.OutApproved && !t.Checked:
		return wrongStatus(t, "only work that has passed its check can be approved")
	case o == task.OutRejected && canWait(t) && !t.Checked:
		return wrongStatus(t, "only work that was handed in can be rejected")
	case o == task.OutDone && !canWait(t):
		return wrongStatus(t, "it is done when it has landed; use approve, reject or cancel")
	}
	return nil
}

func (d *Desk) apply(tx *board.Tx, t task.Task, v task.Verdict) error {
	if err := liftOwn(tx, t.ID); err != nil {
		return err
	}
	switch v.Outcome {
	case task.OutDone:
		tx.Report(&t, v)
		tx.Finish(t)
	case task.OutApproved:
		t.Reason = ""
		tx.Approve(t, d.Actor)
	case task.OutRejected:
		tx.Reject(t, d.rules(), d.Actor, v.Text)
		return d.note(tx, t, v.Text)
	default:
		if t.Lease == nil {
			tx.Halt(t, v.Text)
		} else {
			tx.Block(t, d.rules(), v.Text, "", false)
		}
	}
	return nil
}

// keep stores attachments durably, and returns their paths.
func (d *Desk) keep(id int64, files []Attachment) (paths []string, err error) {
	for _, f := range files {
		name := filepath.Base(f.Name)
		path := filepath.Join(d.Home.AttachedDir(id), name)
		if !filepath.IsLocal(name) || slices.Contains(paths, path) {
			return nil, fault.Usage("cannot attach %q under that name; give each file a name of its own", f.Name)
		}
		paths = append(paths, path)
	}
	for i, f := range files {
		err = cmp.Or(err, os.MkdirAll(d.Home.AttachedDir(id), 0o700),
			durable.Write(paths[i], []byte(runner.RedactText(string(f.Data), d.secrets)), 0o600))
	}
	return paths, err
}
