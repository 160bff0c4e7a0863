package home

import (
	"encoding/json"
	"io/fs"
	"slices"
	"strings"
)

// Detect proposes the setup and the gate from a project's top-level files. The gate is "" if they
// show none. A Makefile has the last word, since it is how a project says what it means.
func Detect(files fs.FS) (setup, gate string) {
	has := func(name string) bool { _, err := fs.Stat(files, name); return err == nil }
	switch {
	case has("package.json"):
		setup, gate = detectNode(files, has)
	case has("go.mod"):
		gate = "go vet ./... && go test ./..."
	case has("Cargo.toml"):
		gate = "cargo test"
	case has("uv.lock"):
		setup, gate = "uv sync --frozen", "uv run --frozen --with pytest pytest"
	case has("pyproject.toml"):
		setup, gate = "python3 -m venv .venv && .venv/bin/pip install -q -e . pytest", ".venv/bin/pytest"
	case has("gradlew"):
		gate = "./gradlew --no-daemon test"
	case has("pom.xml"):
		gate = "mvn -B -q test"
	}
	makefile, _ := fs.ReadFile(files, "Makefile") // none: no targets
	if hasTarget(makefile, "setup") {
		setup = "make setup"
	}
	for _, target := range []string{"test", "check"} {
		if hasTarget(makefile, target) {
			return setup, "make " + target
		}
	}
	return setup, gate
}

func detectNode(files fs.FS, has func(string) bool) (setup, gate string) {
	tool, setup := "npm", "npm install --no-package-lock"
	switch {
	case has("pnpm-lock.yaml"):
		tool, setup = "pnpm", "pnpm install --frozen-lockfile"
	case has("yarn.lock"):
		tool, setup = "yarn", "yarn install --frozen-lockfile"
	case has("package-lock.json"):
		setup = "npm ci"
	}
	var manifest struct{ Scripts struct{ Test string } }
	text, _ := fs.ReadFile(files, "package.json")
	if json.Unmarshal(text, &manifest) != nil || manifest.Scripts.Test == "" || strings.Contains(manifest.Scripts.Test, "no test specified") {
		return setup, ""
	}
	return setup, tool + " test"
}

func hasTarget(makefile []byte, target string) bool {
	for line := range strings.Lines(string(makefile)) {
		names, rest, isRule := strings.Cut(line, ":")
		if isRule && !strings.HasPrefix(rest, "=") && !strings.ContainsAny(names, "\t#=") && slices.Contains(strings.Fields(names), target) {
			return true
		}
	}
	return false
}
