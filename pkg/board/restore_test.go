package board_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"nightcrew/pkg/board"
	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T, c *crewtest.Crew) *sql.DB {
	db, err := sql.Open("sqlite", c.Home.BoardFile())
	noError(t, err)
	return db
}

// tables returns each table's rows, sorted, without the events that record a restore.
func tables(t *testing.T, c *crewtest.Crew) map[string][]string {
	db := connect(t, c)
	defer db.Close()
	dump := func(query string) (lines []string) {
		rows, err := db.Query(query)
		noError(t, err)
		columns, err := rows.Columns()
		noError(t, err)
		for rows.Next() {
			values, into := make([]any, len(columns)), make([]any, len(columns))
			for i := range values {
				into[i] = &values[i]
			}
			noError(t, rows.Scan(into...))
			if line := strings.TrimSpace(fmt.Sprintln(values...)); !strings.Contains(line, "board.restored") {
				lines = append(lines, line)
			}
		}
		noError(t, rows.Err())
		return slices.Sorted(slices.Values(lines))
	}
	all := map[string][]string{"schema": dump("SELECT sql FROM sqlite_schema"), "journal": dump("PRAGMA journal_mode")}
	for _, name := range dump("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'search%'") { // its pages differ with the transactions
		all[name] = dump("SELECT * FROM " + name)
	}
	return all
}

func sameTables(t *testing.T, got, want map[string][]string) {
	t.Helper()
	for name, rows := range want {
		if !slices.Equal(got[name], rows) {
			t.Errorf("%s differs: it has %d rows, and had %d\n%s\nwas\n%s", name, len(got[name]), len(rows),
				task.Clip(strings.Join(got[name], "\n"), 5000), task.Clip(strings.Join(rows, "\n"), 5000))
		}
	}
}

// night leaves rows in the tables of tasks, runs, holds and mail, with a backup and a rotation of the ledger half way.
func night(t *testing.T) *crewtest.Crew {
	c := crewtest.New(t)
	c.Init("attempts = 2")
	c.Role("builder", `echo "$CREW_RUN" >src/$CREW_TASK; crew-board done --summary "<über> & more"`, `owns = ["src/**"]`)
	c.Role("judge", `if [ -e $OUT/seen ]; then crew-board approve --score 8; else : >$OUT/seen; crew-board reject --reason no; fi`)
	c.Role("sage", `[ -e $OUT/planned ] || { : >$OUT/planned; crew-board add part --role builder; }; crew-board done`)
	c.Role("broken", "exit 1")
	c.Project("true", "judge")
	c.Do("crew-board", "add", "one", "--role", "builder")
	c.Do("crew-board", "add", "two", "--role", "broken", "--after", "1")
	c.Do("crew", "run", "--no-wait")

	b, err := board.Open(c.Home)
	noError(t, err)
	_, err = b.Backup(world.Now(), 1)
	noError(t, err)
	c.Do("crew-board", "add", "goal", "--role", "sage")
	noError(t, b.RotateLedger())
	b.Close()

	c.Do("crew", "run", "--no-wait")
	c.Do("crew-board", "add", "five", "--role", "builder", "--after", "2")
	c.Do("crew-board", "dep", "5", "--after", "3", "--remove", "2")
	c.Do("crew-board", "edit", "5", "--priority", "0")
	c.Do("crew-board", "claim", "--role", "builder")
	c.Do("crew-board", "cancel", "2")
	c.Do("crew", "pause")
	c.Write(c.Home.Mailbox("broken"), "a file, so that its mail stays in the outbox")
	c.Do("crew-mail", "send", "broken", "--body", "undelivered")
	return c
}

func TestRestoreGivesTheSameTables(t *testing.T) {
	c := night(t)
	want := tables(t, c)
	for _, name := range []string{"event", "task", "dep", "run", "total", "run_total", "task_total", "mark", "counter", "hold", "outbox"} {
		if len(want[name]) == 0 {
			t.Fatalf("the night left nothing in %s to compare", name)
		}
	}
	for _, args := range [][]string{{"restore"}, {"restore", "--no-backup"}} {
		c.Do("crew", args...)
		sameTables(t, tables(t, c), want)
		c.Do("crew-ledger", "verify")
	}
}

func TestRestoreSendsNoMailAgain(t *testing.T) {
	c := crewtest.New(t)
	c.Init()
	owner := c.Home.Mailbox("owner")
	noError(t, os.RemoveAll(owner))
	c.Write(owner, "a file, so that the backup catches the message in the outbox")
	c.Do("crew-mail", "send", "owner", "--body", "once")
	b, err := board.Open(c.Home)
	noError(t, err)
	_, err = b.Backup(world.Now(), 1)
	noError(t, err)
	b.Close()
	noError(t, os.Remove(owner))
	if read := c.Do("crew-mail", "read", "owner"); !strings.Contains(read, "once") {
		t.Fatalf("it was not delivered: %q", read)
	}
	noError(t, os.RemoveAll(owner)) // the owner deletes it
	noError(t, os.Remove(c.Home.BoardFile()))
	c.Do("crew", "restore")
	if read := c.Do("crew-mail", "read", "owner", "--all", "--json"); read != "" {
		t.Errorf("sent again: %s", read)
	}
}

// A kill can leave a draft, and the old log with no database. A writer may come by before the next try.
func TestRestoreAfterAKill(t *testing.T) {
	c := crewtest.New(t)
	c.Init()
	b, err := board.Open(c.Home)
	noError(t, err)
	c.Do("crew-board", "add", "one", "--role", "owner")
	log, err := os.ReadFile(c.Home.BoardFile() + "-wal")
	noError(t, err)
	b.Close()
	c.Do("crew-board", "add", "two", "--role", "owner")
	want := tables(t, c)
	for _, writer := range []bool{false, true} {
		noError(t, os.Remove(c.Home.BoardFile()))
		c.Write(c.Home.BoardFile()+"-wal", string(log))
		c.Write(c.Home.Path(".restore"), "half a draft")
		c.Write(c.Home.Path(".restore-wal"), string(log))
		if writer {
			if out, _ := c.Command("crew-board", "add", "three", "--role", "owner").CombinedOutput(); !strings.Contains(string(out), "crew restore") {
				t.Fatalf("a writer was not refused: %s", out)
			}
		}
		c.Do("crew", "restore")
		sameTables(t, tables(t, c), want)
	}
}

func TestRestoreKeepsWhatTheLedgerLacks(t *testing.T) {
	c := crewtest.New(t)
	c.Init()
	c.Do("crew-board", "add", "one", "--role", "owner")
	c.Do("crew-board", "add", "two", "--role", "owner")
	want := tables(t, c)
	noError(t, os.Truncate(c.Home.LedgerFile(), 20))
	c.Do("crew", "restore")
	sameTables(t, tables(t, c), want)
	if kept, _ := filepath.Glob(c.Home.Path("backups", "replaced-*.db")); len(kept) != 1 {
		t.Errorf("kept %v", kept)
	}
}

func TestCheckpointTellsOfAReader(t *testing.T) {
	c := crewtest.New(t)
	c.Init()
	b, err := board.Open(c.Home)
	noError(t, err)
	defer b.Close()
	c.Do("crew-board", "add", "one", "--role", "owner")
	db := connect(t, c)
	defer db.Close()
	reader, err := db.Begin()
	noError(t, err)
	noError(t, reader.QueryRow("SELECT count(*) FROM task").Scan(new(int)))
	if emptied, err := b.Checkpoint(); emptied || err != nil {
		t.Errorf("beside a reader: %v, %v", emptied, err)
	}
	noError(t, reader.Rollback())
	if emptied, err := b.Checkpoint(); !emptied || err != nil {
		t.Errorf("alone: %v, %v", emptied, err)
	}
}
