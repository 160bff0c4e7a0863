//go:build real

package web_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/task"
)

var desktop, phone = screen{1100, "light"}, screen{375, "dark"}

func TestFullNightInChromium(t *testing.T) {
	c, _ := inventNight(t)
	site, b := serve(t, c), newBrowser(t, c)
	for _, page := range []string{"board", "cost", "health", "night"} {
		for _, s := range []screen{phone, {1100, "dark"}, desktop} {
			b.look(page, site+page, s)
		}
	}
	claims := slices.DeleteFunc(c.Events(""), func(e task.Event) bool { return e.Claim == nil })
	b.expect("document.querySelectorAll('.lane a').length", fmt.Sprint(len(claims)))
	b.expect("[...document.querySelectorAll('.lane')].map(l => l.previousSibling.textContent).join()", "slot 1,slot 2,slot 3,slot 4,no slot")
	b.expect("new Set([...document.querySelectorAll('.lane rect')].map(r => getComputedStyle(r).fill)).size", "7")
	b.expect(`[...document.querySelectorAll('.lane')].every(lane => [...lane.querySelectorAll('a rect')].map(r => r.getBBox())
		.every((box, i, all) => i == 0 || all[i-1].x + all[i-1].width <= box.x + 1))`, "true")
	b.loading(func() { b.eval("document.querySelector('.lane a').dispatchEvent(new MouseEvent('click'))") })
	b.expect("document.title", "Run 1 · Nightcrew")

	file := filepath.Join(c.Dir, "report.html")
	c.Write(file, c.Do("crew", "report", "--format", "html"))
	b.look("file", "file://"+file, desktop)
	b.expect("document.links.length > 50 && [...document.links].every(a => document.querySelector(a.hash))", "true")
	b.eval("document.links[0].click()")
	c.Await("the evidence", func() bool { return b.eval("document.querySelector(':target')?.checkVisibility()") == "true" })
}

func TestEmptyCrewComesAliveInChromium(t *testing.T) {
	c := crewtest.New(t)
	c.Init()
	site, b := serve(t, c), newBrowser(t, c)
	for _, page := range []string{"night", "cost", "health", "board"} {
		b.look("empty-"+page, site+page, desktop)
	}
	c.Do("crew-board", "add", "Water the plants", "--role", "owner")
	loaded := b.loaded
	c.Await("the new task", func() bool { return strings.Contains(b.eval("document.body.innerText"), "Water the plants") })
	if b.loaded != loaded {
		t.Error("the page was loaded again")
	}
	c.Write(c.Home.SettingsFile(), "slots = ")
	c.Await("the warning", func() bool { return b.eval("pulse.textContent") == "not current" })
}

func TestAgentsTextInChromium(t *testing.T) {
	c := smallNight(t)
	site, b := serve(t, c), newBrowser(t, c)
	for name, page := range map[string]string{"night": "", "board": "board", "task": "task?id=1", "gate": "run?id=2", "run": "run?id=5"} {
		for _, s := range []screen{phone, desktop} {
			b.look("text-"+name, site+page, s)
			b.expect(fmt.Sprintf("document.body.innerText.includes(%q)", markup), "true")
		}
	}
}
