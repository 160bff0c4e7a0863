package desk

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"nightcrew/pkg/board"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
)

const (
	maxOptions = 8
	maxOption  = 60
	// maxOpen bounds the questions that block no task, so that the queue stays one that a person reads.
	maxOpen = 20
)

// ErrClosed means that a question had been answered or withdrawn before.
var ErrClosed = errors.New("it is closed")

func closed(q task.Question) error {
	return fault.Usage("question %d: %w: %s", q.ID, ErrClosed, cmp.Or(q.Answer, "it was withdrawn"))
}

// Ask puts a question to the owner, and returns its id. From a run that works on a task it is
// that run's verdict: the question is put when the run has ended, and the id is zero.
func (d *Desk) Ask(text string, options []string) (id int64, err error) {
	if text, err = d.remark(text); err != nil {
		return 0, err
	}
	for i, option := range options {
		options[i] = d.line(option)
		if n := utf8.RuneCountInString(options[i]); n == 0 || n > maxOption || i == maxOptions || slices.Contains(options[:i], options[i]) {
			return 0, fault.Usage("give up to %d different options of up to %d characters", maxOptions, maxOption)
		}
	}
	if text == "" {
		return 0, fault.Usage("the question is empty; give its text")
	}
	if !d.IsOwner() {
		if own, err := d.Board.Task(d.Run.Task); err != nil || own.Kind != task.Mail {
			return 0, cmp.Or(err, d.Verdict(own.ID, task.Verdict{Outcome: task.OutBlocked, Text: text, Asks: true, Options: options}, nil, ""))
		}
	}
	return d.put("ask", task.Question{Text: text, Options: options})
}

// AskAbout is the owner's Ask, for a script that names a project.
func (d *Desk) AskAbout(project, text string, options []string) (int64, error) {
	about := *d
	about.Run.Project = project
	return about.Ask(text, options)
}

// put asks a question that blocks no task. Asking what is open already returns that question.
func (d *Desk) put(verb string, q task.Question) (id int64, err error) {
	q.Asker, q.Project = d.Actor, cmp.Or(q.Project, d.Run.Project)
	err = d.do(verb, 0, func(tx *board.Tx, _ task.Task) error {
		open, err := tx.Questions(true, 0)
		if err != nil {
			return err
		}
		open = slices.DeleteFunc(open, func(o task.Question) bool { return o.Task != 0 })
		if i := slices.IndexFunc(open, func(o task.Question) bool {
			return o.Text == q.Text && o.Asker == q.Asker && o.Project == q.Project && slices.Equal(o.Options, q.Options)
		}); i >= 0 {
			id = open[i].ID
			return nil
		}
		if len(open) >= maxOpen {
			return fault.Again("%d questions are open already; wait for the owner to answer some", maxOpen)
		}
		id, err = tx.Put(q)
		return err
	})
	return id, err
}

// Answer closes a question, and in the same transaction unblocks its task or mails its asker.
// An option may be given in any case, or by its number. A second answer gets ErrClosed.
func (d *Desk) Answer(id int64, answer string) (q task.Question, err error) {
	if answer, err = d.remark(answer); err != nil {
		return q, err
	}
	err = d.do("answer", 0, func(tx *board.Tx, _ task.Task) error {
		if q, err = tx.Question(id); err != nil {
			return err
		}
		if !q.Closed.IsZero() {
			return closed(q)
		}
		if q.Closed, q.Answer = tx.Now, chosen(q.Options, answer); q.Answer == "" || q.Proposal != nil && !slices.Contains(q.Options, q.Answer) {
			return fault.Usage("question %d needs an answer such as: %s", id, cmp.Or(strings.Join(q.Options, ", "), "yes"))
		}
		if q.Proposal != nil && q.Answer == task.Approve {
			if err := d.enact(tx, q); err != nil {
				return fmt.Errorf("question %d stays open, because the change cannot be made: %w", id, err)
			}
		}
		tx.Events = append(tx.Events, q.Event("answered"))
		return d.passOn(tx, q)
	})
	return q, err
}

func chosen(options []string, answer string) string {
	if i := slices.IndexFunc(options, func(o string) bool { return strings.EqualFold(o, answer) }); i >= 0 {
		return options[i]
	}
	numeric := slices.ContainsFunc(options, func(o string) bool { return strings.ContainsAny(o, "0123456789") })
	if n, err := strconv.Atoi(answer); err == nil && n >= 1 && n <= len(options) && !numeric {
		return options[n-1]
	}
	return answer
}

func (d *Desk) passOn(tx *board.Tx, q task.Question) error {
	said := fmt.Sprintf("You asked: %s\n\nThe owner answers: %s", task.Clip(q.Text, 2000), q.Answer)
	if q.Task == 0 {
		if d.Home.Recipient(q.Asker) != home.Owner {
			tx.Mail = append(tx.Mail, task.Letter{From: home.Owner, To: q.Asker, Project: q.Project, Subject: fmt.Sprint("answer to question ", q.ID), Body: said})
		}
		return nil
	}
	t, err := tx.Task(q.Task)
	if err != nil {
		return err
	}
	tx.Events = append(tx.Events, task.Event{Type: task.TaskNoted, Task: t.ID, Role: t.Role, Text: said})
	t.Charged = 0
	tx.Revive(t, "unblocked", "", false)
	return nil
}
