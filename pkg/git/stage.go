package git

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// dependencies are the names of folders that tools fill and nobody means to commit. Names that
// often hold sources too, such as vendor, build, target and venv, are left to the project.
var dependencies = []string{
	"node_modules", "bower_components", ".pnpm-store", ".next", ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache",
	".venv", "site-packages", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", ".nox",
	".gradle", ".terraform", ".dart_tool", ".zig-cache",
}

// dependencyFolder returns the outermost dependency folder that name is, or is in, or else "".
func dependencyFolder(name string) string {
	for _, step := range append(parents(name), name) {
		if slices.Contains(dependencies, path.Base(step)) {
			return step
		}
	}
	return ""
}

// vendored lists the dependency folders that a commit tracks.
func (g command) vendored(commit string) ([]string, error) {
	folders, err := g.list("ls-tree", "-r", "-d", "-z", "--name-only", commit)
	return slices.DeleteFunc(folders, func(folder string) bool { return dependencyFolder(folder) != folder }), err
}

// exclude makes git ignore the dependency folders, but for the vendored ones. It keeps the
// patterns that an agent has added.
func exclude(root *os.Root, vendored []string) error {
	const file = ".git/info/exclude"
	var patterns []string
	for line := range strings.Lines(readState(root, "info/exclude")) {
		if line = strings.TrimSuffix(line, "\n"); !slices.Contains(dependencies, path.Base(line)) {
			patterns = append(patterns, line)
		}
	}
	patterns = append(patterns, dependencies...)
	literal := strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)
	for _, folder := range vendored {
		patterns = append(patterns, "!/"+literal.Replace(folder))
	}
	// Removed first, so that a link or a pipe in its place is not written to.
	if err := errors.Join(root.MkdirAll(path.Dir(file), 0o777), root.RemoveAll(file)); err != nil {
		return err
	}
	return root.WriteFile(file, []byte(strings.Join(patterns, "\n")+"\n"), 0o666)
}

// submodules returns the paths that a .gitmodules lists. One that is missing or broken lists none.
func (g command) submodules(source string) (map[string]bool, error) {
	records, err := g.list("config", "-z", "--no-includes", source, "--get-regexp", `^submodule\..*\.path$`)
	if f, ok := errors.AsType[*failure](err); err != nil && (!ok || f.exit.TimedOut) {
		return nil, err
	}
	paths := map[string]bool{}
	for _, record := range records {
		_, name, _ := strings.Cut(record, "\n")
		paths[path.Clean(name)] = true
	}
	return paths, nil
}

// stage puts every file that is not ignored into the index, and returns the tree.
//
// Git would record a nested repository as a bare commit id, or fail if it has no commit. But it
// looks into any folder of which the index holds a file. So each is given a made-up entry, which
// `git add` drops again, and the nested .git is never touched.
func (s *saver) stage() (string, error) {
	index, err := s.index()
	if err != nil {
		return "", err
	}
	opened := map[string]bool{}
	if _, err := s.root.Lstat(".gitmodules"); err == nil {
		if opened, err = s.git.submodules("--file=.gitmodules"); err != nil { // counted as opened already, so that they stay closed
			return "", err
		}
	}
	var nested []string
	for _, record := range index {
		if _, name, _ := strings.Cut(record, "\t"); strings.HasPrefix(record, modeGitlink) {
			if files, _ := fs.ReadDir(s.root.FS(), name); len(files) > 0 { // else there is nothing to save
				nested = append(nested, name)
			}
		}
	}
	madeUp := entry{modeFile, strings.Repeat("1", len(s.head))}
	for {
		// Only --killed shows a repository that has taken a tracked file's place.
		untracked, err := s.git.list("ls-files", "--others", "--killed", "--exclude-standard", "-z")
		if err != nil {
			return "", err
		}
		for _, name := range untracked {
			if folder, isRepository := strings.CutSuffix(name, "/"); isRepository {
				nested = append(nested, folder)
			}
		}
		var records []byte
		for _, folder := range nested {
			if !opened[folder] {
				opened[folder] = true
				records = append(records, madeUp.record(folder+"/.nightcrew-nested")...)
			}
		}
		if len(records) == 0 {
			break
		}
		if err := s.git.input(string(records)).run("update-index", "-z", "--index-info"); err != nil {
			return "", err
		}
	}
	if err := s.git.with("core.safecrlf=false").run("add", "--all", "--sparse"); err != nil {
		return "", err
	}
	return s.git.text("write-tree")
}

// index lists the index, after rebuilding one that is lost or torn. Starting from an empty one
// would drop the files that are tracked although ignored.
func (s *saver) index() ([]string, error) {
	if records, _ := s.git.list("ls-files", "--stage", "-z"); len(records) > 0 {
		return records, nil
	}
	if err := s.root.RemoveAll(".git/index"); err != nil {
		return nil, err
	}
	if err := s.git.run("read-tree", s.head); err != nil {
		return nil, err
	}
	return s.git.list("ls-files", "--stage", "-z")
}
