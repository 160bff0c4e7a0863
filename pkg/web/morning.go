package web

import (
	"context"
	"os"
	"path/filepath"

	"nightcrew/pkg/board"
	"nightcrew/pkg/dispatch"
	"nightcrew/pkg/durable"
	"nightcrew/pkg/report"
	"nightcrew/pkg/run"
	"nightcrew/pkg/task"
)

// Morning is the chore that mails the owner the report on the time since the last one. The mail
// and the record of it commit with the run's end, so a kill neither loses nor repeats a report.
// One that cannot be made is told of, and the next covers its time too.
func Morning(_ context.Context, w *run.Wrapper) task.Ending {
	last, err := board.Kept[dispatch.Reported](w.Board, dispatch.MorningChore)
	if err != nil {
		return run.Failed(err)
	}
	ending := task.Ending{Outcome: task.OutDone}
	n, err := report.NightOf(w.Crew, w.Board, last.UpTo)
	subject, body := "morning report: "+n.Headline(), ""
	if err == nil {
		n.Add(report.Checkouts(w.Crew, true))
		body, last.UpTo = n.Short()+"\n"+keep(w, n), n.Time.UTC()
	} else {
		ending, subject, body = run.Failed(err), "the morning report could not be made", err.Error()+"\n\nTry `crew report`."
	}
	w.AtEnd = func(tx *board.Tx) error {
		last.Tried = tx.Now
		board.Keep(tx, task.Event{Type: "report.sent", Run: w.Run.ID, Text: subject}, dispatch.MorningChore, last)
		tx.Tell(subject, body)
		return nil
	}
	return ending
}

// keep writes the HTML file, and says where it is. A full disk must not keep the text from the owner.
func keep(w *run.Wrapper, n report.Night) string {
	path := w.Crew.Path("attached", "reports", n.Time.Local().Format("2006-01-02T1504")+".html")
	page, err := File(w.Crew.Home, w.Board, n)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err == nil {
		err = durable.Write(path, page, 0o600)
	}
	if err != nil {
		return "The whole report could not be kept: " + err.Error()
	}
	return "With charts and evidence: " + path
}
