package health

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/home"
	"nightcrew/pkg/proc"
	"nightcrew/pkg/world"
)

const oldestGit = "2.34"

// checkProgram reports whether a program can be found, and a script's interpreter too. A relative
// path passes, since it lies in a checkout that is yet to be made.
func (e *exam) checkProgram(key, what, program string) bool {
	if strings.Contains(program, "/") && !filepath.IsAbs(program) {
		return true
	}
	missing := program
	if path, ok := find(program); ok {
		needs := interpreter(path)
		if _, ok := find(needs); ok || needs == "" {
			return true
		}
		missing, what = needs, "the interpreter of "+path+", "+what
	}
	cause, fix := "is not on PATH", "install it, or add its folder to PATH"
	switch {
	case strings.Contains(missing, "/"):
		cause, fix = "is missing or not executable", "install it, or correct the path"
	case e.timers:
		cause, fix = "is not on the timers' PATH ("+os.Getenv("PATH")+")", "run `crew install` again from a shell that finds it"
	}
	e.add(Open, finding(key, fix, "%s, %s, %s", missing, what, cause))
	return false
}

// find looks where a run would: on PATH, and among the toolkit's programs.
func find(program string) (string, bool) {
	path, err := exec.LookPath(program)
	if err != nil && !strings.Contains(program, "/") {
		path, err = exec.LookPath(home.Program(program))
	}
	return path, err == nil
}

// interpreter is what a script's first line asks for, or "".
func interpreter(path string) string {
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	line, _, _ := bufio.NewReader(f).ReadLine() // an empty file asks for nothing
	if rest, ok := strings.CutPrefix(string(line), "#!"); ok {
		for word := range strings.FieldsSeq(rest) {
			if filepath.Base(word) != "env" && word[0] != '-' && !strings.Contains(word, "=") {
				return word
			}
		}
	}
	return ""
}

// version asks a program for its version, with a clean environment and env.
func version(ctx context.Context, program string, env ...string) (string, error) {
	out := proc.NewTail(1000)
	exit, err := proc.Run(ctx, proc.Command{
		Argv: []string{program, "--version"}, Dir: "/", Env: append(world.Inherit("PATH", "HOME"), env...), Stdout: out, Timeout: 30 * time.Second,
	})
	number := regexp.MustCompile(`\d+(\.\d+)+`).FindString(out.String())
	if err == nil && (!exit.OK() || number == "") {
		err = fmt.Errorf("it %s, and said %q", exit, cli.Line(out.String(), 300))
	}
	if err != nil {
		return "", fmt.Errorf("`%s --version` gives no version: %w", program, err)
	}
	return number, nil
}

func older(a, b string) bool {
	numbers := func(version string) (parts []int) {
		for part := range strings.SplitSeq(version, ".") {
			n, _ := strconv.Atoi(part) // only digits get here
			parts = append(parts, n)
		}
		return parts
	}
	return slices.Compare(numbers(a), numbers(b)) < 0
}

func (e *exam) checkGit(ctx context.Context) (usable bool) {
	if !e.checkProgram("git", "which carries all work", "git") {
		return false
	}
	has, err := version(ctx, "git")
	if err == nil && older(has, oldestGit) {
		err = fmt.Errorf("git %s is too old", has)
	}
	if err != nil {
		e.add(Open, finding("git", "install git "+oldestGit+" or later", "%v", err))
	}
	return err == nil
}
