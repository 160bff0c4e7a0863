package chat

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/home"
	"nightcrew/pkg/mail"
	"nightcrew/pkg/task"
)

// noProject stands in a heading for the crew as a whole.
const noProject = "crew"

// heading is the first line of everything that is sent, as in "[app] builder" or "Question 3 [app]
// builder". No agent's text comes before it, so a reply can be bound by it.
func heading(question int64, project, from string) string {
	line := "[" + cli.Line(cmp.Or(project, noProject), 64) + "] " + cli.Line(from, 64)
	if question != 0 {
		return fmt.Sprint("Question ", question, " ", line)
	}
	return line
}

func readHeading(text string) (question int64, project string) {
	before, rest, _ := strings.Cut(text, "[")
	_, _ = fmt.Sscanf(before, "Question %d", &question) // most are none
	if project, _, _ = strings.Cut(rest, "]"); project == noProject || !home.ValidName(project) {
		project = ""
	}
	return question, project
}

// answerIn finds an answer in a message: a button's text, which names its question and so needs no
// memory to be bound to it, the same words typed, or a reply to the question.
func answerIn(c config, m *message) (id int64, answer string, ok bool) {
	label, answer, found := strings.Cut(m.Text, ":")
	if number, is := strings.CutPrefix(strings.ToLower(label), "answer "); found && is {
		if id, err := strconv.ParseInt(strings.TrimSpace(number), 10, 64); err == nil {
			return id, answer, true
		}
	}
	if m.ReplyTo != nil && m.ReplyTo.fromBot(c) && !strings.HasPrefix(m.Text, "/") {
		id, _ = readHeading(m.ReplyTo.Text)
	}
	return id, m.Text, id != 0
}

// answer applies an answer, and returns the reply. That names the question, which renews the keyboard.
func answer(id int64, text string) mail.Message {
	var q task.Question
	err := atDesk(func(d *desk.Desk) (err error) {
		q, err = d.Answer(id, text)
		return err
	})
	reply := mail.Message{Project: q.Project, Question: id, Body: fmt.Sprintf("Question %d is answered: %s", id, q.Answer)}
	switch {
	case errors.Is(err, desk.ErrClosed):
		reply.Body = fmt.Sprintf("Nothing changed. Question %d was closed before: %s", id, cmp.Or(q.Answer, "it was withdrawn"))
	case err != nil:
		reply.Body = "That answer was not taken: " + err.Error()
	case q.Task != 0:
		reply.Body += fmt.Sprintf("\nTask %d goes on.", q.Task)
	}
	return reply
}

// onKeyboard bounds the questions that have buttons at once. Older ones get theirs as newer ones close.
const onKeyboard = 6

// keyboardFor has the options of the open questions that were shown, newest first, because each
// keyboard replaces the one before.
func keyboardFor(open []task.Question, shown []int64) *keyboard {
	var rows [][]button
	listed := 0
	for _, q := range slices.Backward(open) {
		if len(q.Options) == 0 || !slices.Contains(shown, q.ID) || listed == onKeyboard {
			continue
		}
		listed++
		for options := range slices.Chunk(q.Options, 2) {
			var row []button
			for _, option := range options {
				row = append(row, button{fmt.Sprintf("Answer %d: %s", q.ID, option)})
			}
			rows = append(rows, row)
		}
	}
	return &keyboard{Rows: rows, Resize: listed > 0, Persistent: listed > 0, Remove: listed == 0}
}

// pose words a question for the chat, and gives it or the reply to an answer its keyboard. It
// reports that the question still needs to be sent. Without the board, the mail goes as it is.
func (s *sender) pose(c config, o *outgoing) (needed bool) {
	var open []task.Question
	err := atDesk(func(d *desk.Desk) (err error) {
		open, err = d.Board.Questions(true, 0)
		return err
	})
	if err != nil {
		c.warn(err)
		return true
	}
	var shown []int64
	before := s.recall().Shown
	needed = o.question == 0
	for _, q := range open {
		if q.ID == o.question {
			needed, o.text = true, c.redact(q.Text)
			if len(q.Options) == 0 {
				o.text += fmt.Sprintf("\n\nReply to this message, or write \"Answer %d: ...\".", q.ID)
			}
		}
		if q.ID == o.question || slices.Contains(before, q.ID) {
			shown = append(shown, q.ID)
		}
	}
	o.keys, o.shown = keyboardFor(open, shown), shown
	return needed
}
