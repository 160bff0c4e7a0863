package service

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"text/template"

	"nightcrew/launchd"
	"nightcrew/systemd"
)

// A File is one unit or plist.
type File struct{ Path, Text string }

// A view is what a template knows about one job.
type view struct {
	Job                                  Job
	Label, Home, Path, WakeFile, LogFile string
	Environ                              []string
}

func (in Installation) view(j Job) view {
	return view{
		Job: j, Label: Prefix(in.Home) + j.Program, Home: string(in.Home), Path: filepath.Join(in.Programs, j.Program),
		WakeFile: in.Home.WakeFile(), LogFile: in.Home.Path(j.Program + ".log"), Environ: in.Environ,
	}
}

// Variables is Environ as a table.
func (v view) Variables() map[string]string { return table(v.Environ) }

// paths lists the files that a job needs. Each one's extension names its template.
func (in Installation) paths(j Job) []string {
	base := filepath.Join(in.Dir, Prefix(in.Home)+j.Program)
	switch {
	case in.Manager == Launchd:
		return []string{base + ".plist"}
	case j.Resident():
		return []string{base + ".service"}
	case j.OnWake:
		return []string{base + ".service", base + ".timer", base + ".path"}
	}
	return []string{base + ".service", base + ".timer"}
}

func (in Installation) allPaths() (paths []string) {
	for _, j := range in.jobs() {
		paths = append(paths, in.paths(j)...)
	}
	return paths
}

// Files renders every unit or plist.
func (in Installation) Files() (files []File, err error) {
	var source fs.FS = systemd.Templates
	if in.Manager == Launchd {
		source = launchd.Templates
	}
	templates, err := template.New("").Funcs(template.FuncMap{
		"unitText": unitText, "unitWord": unitWord, "unitArg": unitArg, "xml": template.HTMLEscapeString,
	}).ParseFS(source, "*.tmpl")
	if err != nil {
		return nil, err
	}
	for _, j := range in.jobs() {
		for _, path := range in.paths(j) {
			var text strings.Builder
			if err := templates.ExecuteTemplate(&text, "job"+filepath.Ext(path)+".tmpl", in.view(j)); err != nil {
				return nil, err
			}
			files = append(files, File{path, text.String()})
		}
	}
	return files, nil
}

// unitText is for settings that take the rest of the line, where quotes would be part of the value.
func unitText(s string) string { return strings.ReplaceAll(s, "%", "%%") }

// unitWord is for an assignment or a program's path, in which systemd does not expand $.
func unitWord(s string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(unitText(s)) + `"`
}

func unitArg(s string) string { return unitWord(keepDollars(s)) }

func keepDollars(arg string) string { return strings.ReplaceAll(arg, "$", "$$") }

// Crontab renders the jobs as crontab lines, for a machine with no manager. cron watches no
// files, so one more line looks for the wake file each minute. Each ends in CronMark.
func (in Installation) Crontab() (lines []string) {
	var assignments strings.Builder
	for _, entry := range without(in.Environ, LauncherVar, timersVar) {
		name, value, _ := strings.Cut(entry, "=")
		assignments.WriteString(name + "=" + cronWord(value) + " ")
	}
	for _, j := range in.jobs() {
		v := in.view(j)
		command := assignments.String() + cronWord(v.Path)
		for _, arg := range j.Args {
			command += " " + cronWord(arg)
		}
		command += " >>" + cronWord(v.LogFile) + " 2>&1 " + in.CronMark()
		if j.Resident() { // the watchdog starts it at other times
			lines = append(lines, "@reboot "+command)
			continue
		}
		lines = append(lines, fmt.Sprintf("*/%d * * * * %s", j.Minutes, command))
		if j.OnWake {
			lines = append(lines, fmt.Sprintf("* * * * * test ! -e %s || %s", cronWord(v.WakeFile), command))
		}
	}
	return lines
}

// CronMark is the comment by which this home's lines can be found in a crontab.
func (in Installation) CronMark() string { return "# " + Prefix(in.Home) + "cron" }

// cronWord quotes for the shell, and for cron, which reads a bare % as the end of the command.
// The escaped % stands outside the quotes, so it is right whether or not cron drops the backslash.
func cronWord(s string) string {
	return "'" + strings.NewReplacer(`'`, `'\''`, "%", `'\%'`).Replace(s) + "'"
}
