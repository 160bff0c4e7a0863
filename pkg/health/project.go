package health

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/durable"
	"nightcrew/pkg/home"
	"nightcrew/pkg/run"
	"nightcrew/pkg/task"
)

// Project makes only the checks of one project, from this process's environment.
func (d Doctor) Project(ctx context.Context, name string) (Report, error) {
	e := &exam{Doctor: d}
	if err := e.readSettings(); err != nil {
		return nil, err
	}
	e.checkProject(ctx, name)
	return e.Report, nil
}

func (e *exam) checkProject(ctx context.Context, name string) {
	key, table := "project."+name, "[projects."+name+"]"
	p, err := run.OpenProject(e.crew, name)
	if err != nil {
		e.add(Open, explained(key, err))
		return
	}
	e.checkFolder(key, p.Repo)
	files := p.Git.Files(p.Branch)
	if listed, _ := fs.ReadFile(files, ".gitmodules"); len(listed) > 0 {
		e.add(Note, finding("submodules."+name, "run `git submodule update --init --recursive` in "+p.Repo+", if you have not",
			"%s has submodules: the crew gets those that you have on disk, and cannot change them", name))
	}
	if attributes, _ := fs.ReadFile(files, ".gitattributes"); strings.Contains(string(attributes), "filter=lfs") {
		e.add(Note, finding("lfs."+name, "choose a gate and goals that neither read nor change those files",
			"%s keeps files in Git LFS, and the crew's checkouts have only pointers to them", name))
	}
	before := len(e.Report)
	e.checkSecrets(key, table, slices.Concat(p.Secrets, p.DeploySecrets))
	if p.Slug != "" {
		e.checkProgram(key+".gh", "which talks to GitHub for "+name, "gh")
	}
	if p = p.Resolve(files); p.Gate == home.Auto {
		e.add(Note, finding("gate."+name, "set gate under "+table+", or let the first task add tests",
			"%s has no test command that code can find, and a change that adds none is refused", name))
		return
	}
	begun := false // once anything has run, it may have made a file that the branch lacks
	for _, c := range commands(p) {
		for _, program := range programs(c.script) {
			key, what := c.name+"."+name+"."+program, "which the "+c.name+" of "+name+" runs"
			_, absent := fs.Stat(files, path.Clean(program))
			switch {
			case path.IsAbs(program) || !strings.Contains(program, "/"):
				e.checkProgram(key, what, program)
			case absent != nil && !begun:
				e.add(Open, finding(key, "commit it, or correct "+table, "%s, %s, is not on the branch %s", program, what, p.Branch))
			}
			begun = true
		}
		begun = begun || c.script != ""
	}
	if e.Gate && len(e.Report) == before {
		if err := e.runGate(ctx, p); err != nil {
			e.add(Open, explained("gate."+name, err))
		}
	}
}

type command struct{ name, script string }

func commands(p run.Project) []command { return []command{{"setup", p.Setup}, {"gate", p.Gate}} }

// programs lists the programs at the start of a script of the form `a && b`. It stops where only
// a shell could tell: at an assignment, a builtin, a quote or an expansion.
func programs(script string) (names []string) {
	plainWord := regexp.MustCompile(`^[\w./+-]+$`)
	for part := range strings.SplitSeq(script, "&&") {
		words := strings.Fields(part)
		if len(words) == 0 || !plainWord.MatchString(words[0]) || builtin(words[0]) {
			break
		}
		names = append(names, words[0])
		if strings.ContainsAny(part, "'\"`$;|(#\n") {
			break
		}
	}
	return names
}

// builtin is true for keywords too. For a program, the shell answers with a path or not at all.
func builtin(word string) bool {
	out, err := exec.Command("/bin/sh", "-c", `command -v "$0"`, word).Output()
	return err == nil && !strings.Contains(string(out), "/")
}

// runGate does what a landing does, as run 0, which is on no board.
func (e *exam) runGate(ctx context.Context, p run.Project) error {
	if born, err := p.Git.Contains(p.Branch); !born { // a clone would give it a first commit
		return err
	}
	lock, err := durable.Acquire(e.Home.LockFile("doctor"))
	if err != nil {
		return err
	}
	defer lock.Release()
	run.Clear(e.crew, 0) // the last one may have been killed
	defer run.Clear(e.crew, 0)
	if err := os.MkdirAll(e.Home.RunDir(0), 0o700); err != nil {
		return err
	}
	log := p.Name + "-" + run.GateLog
	_ = os.Remove(e.Home.RunFile(0, log)) // there may be none
	w := &run.Wrapper{Crew: e.crew, Secrets: e.secrets, Run: task.Run{Claim: task.Claim{Step: task.StepCheck, Project: p.Name}}}
	cell, err := w.Cell(w.Disposable())
	if err != nil {
		return err
	}
	if err := cell.Fresh().Clone(p.Git); err != nil {
		return err
	}
	for _, c := range commands(p) {
		exit, output, err := w.Shell(ctx, cell, p, log, c.script)
		if err != nil {
			return err
		}
		if exit.OK() {
			continue
		}
		lines, fix := strings.Split(strings.TrimSpace(output), "\n"), "mend the branch or"
		at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(strings.ToLower(line), "permission denied") })
		if at >= 0 && e.crew.Confine {
			fix = "as the sandbox lets it write to few folders, begin it with `export HOME=$TMPDIR &&` or list one in writable under"
		} else {
			at = len(lines) - 1
		}
		return fmt.Errorf("the %s of %s %s on a fresh clone of %s: %s; read %s, and %s [projects.%[2]s]",
			c.name, p.Name, exit, p.Branch, cli.Line(lines[at], 200), e.Home.RunFile(0, log), fix)
	}
	return nil
}
