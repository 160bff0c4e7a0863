package rehearse

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"nightcrew/pkg/board"
	"nightcrew/pkg/durable"
	"nightcrew/pkg/home"
	"nightcrew/pkg/run"
	"nightcrew/pkg/world"
)

// A stage is the folder that holds all that a rehearsal writes.
type stage struct {
	dir  string
	home home.Home
	// offset is how far its clock is ahead of the machine's.
	offset time.Duration
	// trouble holds what each job said when it first failed, and missing why a project has no copy.
	trouble, missing map[string]string
}

func newStage(dir string) *stage {
	return &stage{dir: dir, home: home.Home(filepath.Join(dir, "home")), trouble: map[string]string{}, missing: map[string]string{}}
}

func (s *stage) path(names ...string) string { return filepath.Join(s.dir, filepath.Join(names...)) }

// unwanted is what is large, a login, or tied to the real home's processes.
var unwanted = []string{"runs", "cache", "backups", "claude", "codex", "board.db-shm", world.JournalFile}

// set copies the home and the projects.
func (s *stage) set(c *home.Crew) error {
	err := errors.Join(os.MkdirAll(s.path("tmp"), 0o700), os.MkdirAll(s.home.Path("runs"), 0o700), s.copyStores(c.Home))
	entries, unread := os.ReadDir(string(c.Home))
	err = errors.Join(err, unread)
	for _, e := range entries {
		if err != nil || slices.Contains(unwanted, e.Name()) || isStore(e.Name()) {
			continue
		}
		follow := 3 // a link must not lead the copy's programs back to what is real
		if slices.Contains([]string{"work", "files", "state"}, e.Name()) {
			follow = 2 // below that are runs' own links, which only confined commands follow
		}
		if from := c.Path(e.Name()); !strings.HasPrefix(s.dir, from+"/") {
			err = durable.Copy(from, s.home.Path(e.Name()), follow)
		}
	}
	if err != nil {
		return fmt.Errorf("copy %s: %w; TMPDIR chooses where the copy goes", c.Home, err)
	}
	for name := range c.Projects {
		p, err := run.OpenProject(c, name)
		if err == nil {
			err = p.Git.Copy(s.path("projects", name))
		}
		if err != nil {
			s.missing[name] = err.Error()
		}
	}
	return s.redirect(c)
}

func isStore(name string) bool {
	return name == "mail" || strings.HasPrefix(name, "board.db") || strings.HasPrefix(name, "ledger")
}

// copyStores copies one moment of the board, the ledger and the mail, while writers wait. A reader
// may still checkpoint, so the log goes first: it makes up for whatever the database then lacks.
func (s *stage) copyStores(h home.Home) error {
	lock, _ := tryExisting(h.LockFile("board"), 5*time.Second) // one that stays held is a finding
	defer lock.Release()
	database, _ := filepath.EvalSymlinks(h.BoardFile()) // SQLite keeps the log beside a link's target
	err := errors.Join(durable.Copy(cmp.Or(database, h.BoardFile())+"-wal", s.home.BoardFile()+"-wal", 1), durable.Copy(h.BoardFile(), s.home.BoardFile(), 1))
	entries, unread := os.ReadDir(string(h))
	for _, e := range entries {
		if isStore(e.Name()) && !strings.HasPrefix(e.Name(), "board.db") {
			err = errors.Join(err, durable.Copy(h.Path(e.Name()), s.home.Path(e.Name()), 4))
		}
	}
	return errors.Join(err, unread)
}

// redirect points the copy's projects at their copies. The file is read untyped, so that every
// other key stays as it was written, and no default or resolved path creeps in.
func (s *stage) redirect(c *home.Crew) error {
	var settings map[string]any
	if err := home.DecodeFile(s.home.SettingsFile(), &settings); err != nil {
		return err
	}
	projects, _ := settings["projects"].(map[string]any)
	for name, value := range projects {
		if table, ok := value.(map[string]any); ok {
			table["repo"] = s.path("projects", name)
		}
	}
	text, err := toml.Marshal(settings)
	if err == nil {
		err = durable.Write(s.home.SettingsFile(), text, 0o600)
	}
	copied, unread := s.home.Load()
	for name, p := range copied.Projects {
		if p.Repo != s.path("projects", name) {
			err = errors.Join(err, fmt.Errorf("%s: cannot point [projects.%s] at its copy; write its keys in lower case", c.SettingsFile(), name))
		}
	}
	return errors.Join(err, unread)
}

// script tells the stand-in what calls cost, which is the mean of each role's latest, and which go wrong.
func (s *stage) script(b *board.Board, c *home.Crew, r Rehearsal) error {
	costs := map[string]float64{}
	for role := range c.Roles {
		runs, err := b.Recent(role, "", 20)
		if err != nil {
			return err
		}
		var sum, n float64
		for _, past := range runs {
			if past.CostUSD != nil && *past.CostUSD > 0 {
				sum, n = sum+*past.CostUSD, n+1
			}
		}
		costs[role] = r.Cost
		if n > 0 {
			costs[role] = sum / n
		}
	}
	text, err := json.Marshal(costs)
	err = errors.Join(err, os.WriteFile(s.path(run.CostsFile), text, 0o600), os.Mkdir(s.path(run.FaultsDir), 0o700))
	for i, fault := range r.Faults {
		err = errors.Join(err, os.WriteFile(s.path(run.FaultsDir, fmt.Sprintf("%06d.%s", i, fault)), nil, 0o600))
	}
	return err
}
