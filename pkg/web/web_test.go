package web_test

import (
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"nightcrew/pkg/crewtest"
)

// ask makes one request, with headers given as names and values in turn.
func ask(t *testing.T, method, address string, headers ...string) (status int, header http.Header, body string) {
	t.Helper()
	request, err := http.NewRequest(method, address, nil)
	check(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	answer, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Do(request)
	check(t, err)
	defer answer.Body.Close()
	text, err := io.ReadAll(answer.Body)
	check(t, err)
	return answer.StatusCode, answer.Header, string(text)
}

func TestALoopWithNothingToDoWentWell(t *testing.T) {
	t.Parallel()
	c := crewtest.New(t)
	c.Init()
	c.Role("clerk", "true")
	c.Do("loop-wrap", "new", "quiet")
	c.Do("loop-wrap", "run", "quiet")
	_, _, body := ask(t, "GET", serve(t, c))
	for _, want := range []string{`href="run?id=1"><rect class="good"`, "loop:quiet: 1 of 1 run went well"} {
		if !strings.Contains(body, want) {
			t.Errorf("want %s in:\n%s", want, body)
		}
	}
}

func TestPagesShowEvidenceAsText(t *testing.T) {
	t.Parallel()
	c := smallNight(t)
	site := serve(t, c)
	for page, want := range map[string]string{
		"":          `(?s)is blocked: &lt;img.*href="run\?id=5"><rect class="back".*score 8<.*href="run\?id=2">gate log`,
		"board":     `(?s)card blocked" href="task\?id=2">&lt;img.*card done" href="task\?id=1"`,
		"cost":      `<td>builder</td><td>2</td>`,
		"health":    `main tracks no remote`,
		"task?id=1": `(?s)it landed in app.*class="added">&#43;wrote &lt;img`,
		"task?id=2": `(?s)waits for owner.*src/2.*class="added">&#43;wrote &lt;img`,
		"run?id=1":  `(?s)said &lt;img.*&#43;wrote &lt;img.*checkout is gone`,
		"run?id=2":  `tested &lt;img`,
		"run?id=4":  `&#43;wrote &lt;img`,
		"run?id=5":  `(?s)said &lt;img.*&#43;wrote &lt;img`,
		"metrics":   `(?s)\nnightcrew_tasks\{status="blocked"\} 1\n.*\nnightcrew_runs_total\{role="builder"\} 2\n`,
	} {
		status, header, body := ask(t, "GET", site+page)
		if status != http.StatusOK || !regexp.MustCompile(want).MatchString(body) || strings.Contains(body, "<img") {
			t.Errorf("%q: status %d; want %s and no markup of an agent's in:\n%s", page, status, want, body)
		}
		if policy := header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%q has the policy %q", page, policy)
		}
	}
	c.Do("crew", "restore") // refused while anything has the board open
	if _, _, body := ask(t, "GET", site); !strings.Contains(body, "<b>1</b>landed") {
		t.Errorf("the restored board is not shown:\n%s", body)
	}
}

func TestGuards(t *testing.T) {
	t.Parallel()
	c := crewtest.New(t)
	c.Init()
	site := serve(t, c, "--host", "proxy.example")
	address, err := url.Parse(site)
	check(t, err)
	bare, token := "http://"+address.Host+"/", strings.Trim(address.Path, "/")
	for _, try := range []struct {
		want        int
		method, url string
		headers     []string
	}{
		{200, "GET", site, nil},
		{200, "GET", bare + token, nil},
		{200, "GET", site + "cost?since=30d", []string{"Host", "localhost:9000"}},
		{200, "GET", site + "board", []string{"Host", "proxy.example"}},
		{200, "GET", bare + "metrics", []string{"Authorization", "Bearer " + token}},
		{401, "GET", bare, nil},
		{401, "GET", bare + "metrics", nil},
		{401, "GET", bare + "style.css", []string{"Authorization", "Bearer "}},
		{401, "GET", bare + token[1:] + "/", nil},
		{403, "GET", site, []string{"Host", "localhost.example"}},
		{405, "POST", site, nil},
		{404, "GET", site + "../crew.toml", nil},
		{404, "GET", site + "task?id=9", nil},
		{404, "GET", site + "run?id=x", nil},
		{404, "GET", site + "?since=soon", nil},
	} {
		if status, _, body := ask(t, try.method, try.url, try.headers...); status != try.want || strings.Contains(body, token) {
			t.Errorf("%v: status %d\n%s", try, status, body)
		}
	}
	if again := serve(t, c); !strings.HasSuffix(again, address.Path) {
		t.Errorf("the token changed: %s, then %s", site, again)
	}
	refused := func(want string, flags ...string) {
		if out, err := c.Command("crew-web", flags...).CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
			t.Errorf("want %q, got %v: %s", want, err, out)
		}
	}
	refused("choose another --port", "--port", address.Port())
	c.Write(c.Home.Path("web-token"), "\n")
	refused("letters and digits", "--port", address.Port())
	check(t, os.Chmod(c.Home.Path("web-token"), 0o644))
	refused("open to other users", "--port", address.Port())
}
