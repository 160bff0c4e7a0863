package shift

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"strings"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
)

// ask reads one line from the terminal, which hands over no more than that at a time.
func ask(prompt string) (answer string, err error) {
	fmt.Fprint(os.Stderr, prompt)
	if answer, err = bufio.NewReader(os.Stdin).ReadString('\n'); err != nil {
		return "", fault.Usage("no answer; nothing was filed")
	}
	return strings.TrimSpace(answer), nil
}

func isYes(answer string) bool {
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes")
}

// goOn is nil if a person wants to, in spite of what they were just told.
func goOn(why, otherwise string) error {
	if answer, _ := ask(why + " Go on? [y/N] "); !isYes(answer) {
		return fault.Usage("nothing was filed; %s", otherwise)
	}
	return nil
}

// announce says where the work will land, and has a person confirm that if it is not where they stand.
func (g Goal) announce(p home.Project) error {
	fmt.Fprintf(os.Stderr, "The goal is for the project %s: it lands on %s in %s.\n", p.Name, p.Branch, p.Repo)
	if here, _ := g.discover(); !g.Ask || g.Project != "" || here.Branch == p.Branch {
		return nil
	}
	return goOn("That is not the branch that you are on.",
		"to land elsewhere, change [projects."+p.Name+"] in crew.toml, or run this in another repository")
}

// propose fills in the setup and the gate, and lets a person correct them.
func (g Goal) propose(p home.Project) (home.Project, error) {
	setup, gate := home.Detect(p.Repository().Files(p.Branch))
	p.Setup, p.Gate = *cmp.Or(g.Setup, &setup), *cmp.Or(g.Gate, new(cmp.Or(gate, home.Auto)))
	if !g.Ask || g.Gate != nil {
		return p, nil
	}
	fmt.Fprintf(os.Stderr, "New project: %s, branch %s. Press Enter to accept each command, or type another, or none.\n", p.Repo, p.Branch)
	if p.Gate == home.Auto {
		fmt.Fprintln(os.Stderr, "No test command was found. With auto, the first task sets one up.")
	}
	for _, q := range []struct {
		prompt string
		value  *string
	}{{"Setup, which installs what a fresh clone needs", &p.Setup}, {"Gate, the tests that each change must pass", &p.Gate}} {
		switch answer, err := ask(fmt.Sprintf("%s [%s]: ", q.prompt, cmp.Or(*q.value, "none"))); {
		case err != nil:
			return p, err
		case answer == "none":
			*q.value = ""
		case answer != "" && !isYes(answer):
			*q.value = answer
		}
	}
	return p, nil
}

// vet shows in the evening what would keep work from landing. Tests that pass in the owner's tree
// often fail on a fresh clone in the sandbox. That is only a warning: mending them may be the goal.
func (g Goal) vet(p home.Project, isNew bool) error {
	if p.Name == "" {
		return nil
	}
	try := isNew && g.Ask && p.Gate != "" && p.Gate != home.Auto
	if try {
		answer, err := ask("Try them first on a fresh clone, as the crew will run them? [Y/n] ")
		if err != nil {
			return err
		}
		if try = answer == "" || isYes(answer); try {
			fmt.Fprintln(os.Stderr, "Trying; the caches are empty, so this once it is slow.")
		}
	}
	open, err := g.Examine(p.Name, try)
	switch {
	case err == nil && open && g.Ask:
		return goOn("Nothing can land until that is mended.", "`crew doctor --gate` tries again")
	case err == nil && try:
		fmt.Fprintln(os.Stderr, "The gate passes.")
	}
	return err
}
