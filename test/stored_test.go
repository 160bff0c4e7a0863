package test

import (
	"archive/zip"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/task"
)

var store = flag.String("store", "", "write a home with this version to testdata/homes/`NAME`.zip")

// enquiries read all that a stored home holds. Their answers are stored with it.
var enquiries = []string{
	"crew-board list", "crew-board export", "crew-board questions", "crew-board search gauge", "crew-board search remark",
	"crew-board show 1 --json", "crew-board show 2 --json", "crew-board show 3 --json", "crew-board show 4 --json", "crew-board show 5 --json",
	"crew-ledger tail --since 2000-01-01", "crew-ledger cost --by task", "crew-mail read --all --json", "crew-mail read judge --all --json",
	"crew-memory list", "crew-memory show gauge --json", "crew-memory history gauge",
}

// Each home in testdata/homes was written by some version, and must never be written again.
func TestStoredHomesOpenWhole(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(crewtest.Root(), "testdata", "homes")
	if *store != "" {
		storeHome(t, filepath.Join(dir, *store+".zip"))
	}
	homes, err := filepath.Glob(filepath.Join(dir, "*.zip"))
	if noError(t, err); len(homes) == 0 {
		t.Fatal("no home is stored in", dir)
	}
	for _, path := range homes {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			c := unpack(t, path)
			expectAnswers(t, c)
			noError(t, os.Remove(c.Home.BoardFile()))
			c.Do("crew", "restore") // from its backup and the ledger's later files
			expectAnswers(t, c)
			goOn(t, c)
		})
	}
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func unpack(t *testing.T, path string) *crewtest.Crew {
	c := crewtest.New(t)
	files, err := zip.OpenReader(path)
	noError(t, err)
	defer files.Close()
	noError(t, os.CopyFS(c.Dir, files))
	c.Do("chmod", "-R", "go=", ".")
	c.Git("update-index", "-q", "--refresh")
	c.Advance(time.Until(c.Events("")[0].Time) + time.Hour)
	return c
}

func expectAnswers(t *testing.T, c *crewtest.Crew) {
	t.Helper()
	c.Do("crew-ledger", "verify")
	text, err := os.ReadFile(filepath.Join(c.Dir, "answers.json"))
	noError(t, err)
	var answers map[string][]any
	noError(t, json.Unmarshal(text, &answers))
	for enquiry, then := range answers {
		if lost := lacks(ask(t, c, enquiry), then); lost != "" {
			t.Errorf("%s: %s", enquiry, lost)
		}
	}
}

// ask returns a command's JSON lines, as they would be wherever the home lay.
func ask(t *testing.T, c *crewtest.Crew, enquiry string) (values []any) {
	argv := strings.Fields(enquiry)
	for line := range strings.Lines(regexp.MustCompile(`/[^" ]*/home/attached/`).ReplaceAllString(c.Do(argv[0], argv[1:]...), "attached/")) {
		var v any
		noError(t, json.Unmarshal([]byte(line), &v))
		values = append(values, v)
	}
	if len(values) == 0 {
		t.Fatalf("%s prints nothing", enquiry)
	}
	return values
}

// lacks names the first part of then that now does not have. It may have more fields and later lines.
func lacks(now, then any) string {
	switch then := then.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for key, value := range then {
			if lost := lacks(fields[key], value); lost != "" {
				return "." + key + lost
			}
		}
	case []any:
		items, _ := now.([]any)
		for i, value := range then {
			if i >= len(items) {
				return fmt.Sprintf("[%d] is gone", i)
			} else if lost := lacks(items[i], value); lost != "" {
				return fmt.Sprintf("[%d]%s", i, lost)
			}
		}
	default:
		if now != then {
			return fmt.Sprintf(" is %v, and was %v", now, then)
		}
	}
	return ""
}

// goOn finishes what the home was left with: a pause, a blocked task's saved files, a question, a loop's cursor.
func goOn(t *testing.T, c *crewtest.Crew) {
	c.Do("crew-board", "answer", "1", "Yes")
	c.Do("crew-board", "unblock", "2")
	c.Do("crew", "resume")
	c.Do("loop-wrap", "run", "count")
	c.Do("crew", "run", "--no-wait")
	if got := c.Git("show", "main:2"); got != "work\nwork" || c.Task(3).Status != task.Done {
		t.Errorf("task 2 landed %q, and the one after it is %s", got, c.Task(3).Status)
	}
	if got := c.Do("sh", "-c", "cat home/state/count/*/n"); got != "fired\nfired" {
		t.Errorf("the loop's state is %q", got)
	}
	if got := c.Do("cat", c.Task(1).Attached[0]); got != "work" {
		t.Errorf("task 1's attachment has %q", got)
	}
	if got := c.Do("crew-charter", "diff", "builder"); !strings.Contains(got, "+Be brief.") {
		t.Errorf("the charter's versions differ by %q", got)
	}
	c.Do("crew-ledger", "verify")
}

// storeHome plays a short night. Every path in its settings is relative, so that it opens anywhere.
func storeHome(t *testing.T, path string) {
	c := crewtest.New(t)
	c.Init("confine = false", "[projects.app]", `repo = "../repo"`, `gate = "test -s src/start"`)
	c.MakeRepo()
	for role, script := range map[string]string{
		"builder": `echo work >>$CREW_TASK
			if [ $CREW_TASK = 2 ] && [ $(wc -l <2) = 1 ]; then crew-board block --reason 'Which gauge?'
			else crew-board done --summary 'Über-gauge mended' --attach $CREW_TASK; fi`,
		"judge": "crew-board approve --score 8",
	} {
		c.Write(c.Home.Path("agents", role, "SYSTEM.md"), "You are "+role+".\n")
		c.Write(c.Home.Path("agents", role, "agent.toml"), fmt.Sprintf("runner = 'command'\ncommand = ['sh', '-c', %q]\nowns = ['*']\n", script))
	}
	c.Write(c.Home.Path("loops", "count", "loop.toml"), "schedule = '@yearly'\nrole = 'builder'\n")
	c.Write(c.Home.Path("loops", "count", "PROMPT.md"), "Count.\n")
	c.Write(c.Home.Path("loops", "count", "precheck"), `echo fired >>"$CREW_STATE/n"`)
	c.Do("crew-board", "add", "Mend the gauge", "--role", "builder", "--body", "It sticks.", "--accept", "It turns.")
	c.Do("crew-board", "add", "Oil the hinge", "--role", "builder", "--after", "1")
	c.Do("crew", "run", "--no-wait")
	c.Do("guardian", "--deep")
	c.Do("sh", "-ec", `crew-board add 'Close the door' --role builder --after 2 --priority 1
		crew-board add 'Buy oil' --role owner --project none --key oil; crew-board note 4 'A remark'
		crew-board add 'Paint it' --role builder; crew-board cancel 5
		crew-board ask 'Keep the old gauge?' --option Yes --option No
		for i in $(seq 256); do crew-ledger add filler "$i"; done # enough to reach the search index
		crew-memory add gauge --description 'The gauge sticks' --body 'See [[hinge]].'
		crew-memory correct gauge --description 'The gauge turns' --reason Oiled
		echo 'Be brief.' >>home/agents/builder/SYSTEM.md
		loop-wrap run count; crew pause; crew-mail send judge --subject Later --body 'Look at the hinge.'`)
	answers := map[string][]any{}
	for _, enquiry := range enquiries {
		answers[enquiry] = ask(t, c, enquiry)
	}
	text, err := json.Marshal(answers)
	noError(t, err)
	c.Write(filepath.Join(c.Dir, "answers.json"), string(text))

	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	noError(t, err)
	files := zip.NewWriter(f)
	noError(t, files.AddFS(os.DirFS(c.Dir)))
	noError(t, files.Close())
	noError(t, f.Close())
}
