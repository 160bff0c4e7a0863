//go:build real

package web_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"nightcrew/pkg/crewtest"
)

// A browser is one tab of headless Chromium, driven by the DevTools protocol over a pipe.
type browser struct {
	t       *testing.T
	to      *json.Encoder
	pipe    *os.File
	from    *bufio.Reader
	session string
	calls   int
	// loaded counts the pages that have; complaints holds errors, refusals by the policy and exceptions.
	loaded     int
	complaints []string
}

type params = map[string]any

func newBrowser(t *testing.T, c *crewtest.Crew) *browser {
	flags := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--hide-scrollbars", "--remote-debugging-pipe", "--user-data-dir=" + filepath.Join(c.Dir, "chromium"),
	}
	if os.Getuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	its, calls, err := os.Pipe()
	check(t, err)
	answers, theirs, err := os.Pipe()
	check(t, err)
	cmd := exec.Command("chromium", append(flags, "about:blank")...)
	cmd.Env, cmd.ExtraFiles = c.Env, []*os.File{its, theirs}
	check(t, cmd.Start())
	defer its.Close()
	defer theirs.Close()
	check(t, answers.SetReadDeadline(time.Now().Add(5*time.Minute)))
	t.Cleanup(func() {
		check(t, calls.Close()) // at which it exits
		_ = cmd.Wait()
	})
	b := &browser{t: t, to: json.NewEncoder(calls), pipe: calls, from: bufio.NewReader(answers)}
	var tab struct{ TargetID, SessionID string }
	b.call("Target.createTarget", params{"url": "about:blank"}, &tab)
	b.call("Target.attachToTarget", params{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	for _, domain := range []string{"Page", "Log", "Runtime"} {
		b.call(domain+".enable", params{}, nil)
	}
	return b
}

type message struct {
	ID                    int
	Method                string
	Params, Result, Error json.RawMessage
}

func (b *browser) next() (m message) {
	text, err := b.from.ReadBytes(0)
	check(b.t, err)
	check(b.t, json.Unmarshal(text[:len(text)-1], &m))
	switch m.Method {
	case "Page.loadEventFired":
		b.loaded++
	case "Log.entryAdded", "Runtime.exceptionThrown":
		b.complaints = append(b.complaints, string(m.Params))
	}
	return m
}

func (b *browser) call(method string, with params, result any) {
	b.calls++
	request := params{"id": b.calls, "method": method, "params": with}
	if b.session != "" {
		request["sessionId"] = b.session
	}
	check(b.t, b.to.Encode(request))
	_, err := b.pipe.Write([]byte{0})
	check(b.t, err)
	m := b.next()
	for m.ID != b.calls {
		m = b.next()
	}
	if m.Error != nil {
		b.t.Fatalf("%s: %s", method, m.Error)
	}
	if result != nil {
		check(b.t, json.Unmarshal(m.Result, result))
	}
}

func (b *browser) eval(script string) string {
	var answer struct{ Result struct{ Value any } }
	b.call("Runtime.evaluate", params{"expression": script, "returnByValue": true}, &answer)
	return fmt.Sprint(answer.Result.Value)
}

func (b *browser) loading(act func()) {
	before := b.loaded
	for act(); b.loaded == before; {
		b.next()
	}
}

// A screen is a width and a colour scheme.
type screen struct {
	width  int
	scheme string
}

func (b *browser) open(address string, s screen) {
	b.call("Emulation.setDeviceMetricsOverride", params{"width": s.width, "height": 720, "deviceScaleFactor": 1, "mobile": false}, nil)
	b.call("Emulation.setEmulatedMedia", params{"features": []params{{"name": "prefers-color-scheme", "value": s.scheme}}}, nil)
	b.loading(func() { b.call("Page.navigate", params{"url": address}, nil) })
}

func (b *browser) expect(script, want string) {
	b.t.Helper()
	if got := b.eval(script); got != want {
		b.t.Errorf("on %s, %s is %q; want %q", b.eval("location.href"), script, got, want)
	}
}

// look opens a page and checks what must hold of all. With CREW_TEST_SHOTS naming a folder, it leaves a screenshot there.
func (b *browser) look(name, address string, s screen) {
	b.t.Helper()
	b.open(address, s)
	b.expect("document.documentElement.scrollWidth <= innerWidth", "true")
	b.expect("getComputedStyle(document.body).backgroundColor", map[string]string{"light": "rgb(243, 244, 247)", "dark": "rgb(16, 19, 27)"}[s.scheme])
	b.expect("document.title.includes('Nightcrew') && !document.querySelector('img, main script')", "true")
	b.expect("performance.getEntriesByType('resource').every(r => r.name.startsWith(location.origin + '/'))", "true")
	if b.complaints != nil {
		b.t.Fatalf("%s: %s", name, b.complaints)
	}
	if dir := os.Getenv("CREW_TEST_SHOTS"); dir != "" {
		var shot struct{ Data []byte }
		b.call("Page.captureScreenshot", params{"captureBeyondViewport": true}, &shot)
		check(b.t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%s-%d-%s.png", name, s.width, s.scheme)), shot.Data, 0o600))
	}
}
