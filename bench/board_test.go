//go:build bench

package bench

import (
	"path/filepath"
	"testing"

	"nightcrew/pkg/crewtest"
)

// The peer's statements, each the heart of what one command does.
const (
	isReady   = "status = 'open' AND waits = 0"
	ruleOrder = " ORDER BY priority, dependants DESC, id"
	builders  = " FROM task INDEXED BY task_ready WHERE " + isReady + " AND role = 'builder' AND project = 'app'" + ruleOrder

	selectOne   = "SELECT spec FROM task WHERE id = 80000"
	selectReady = "SELECT *" + builders + " LIMIT 10"
	insertOne   = "INSERT INTO task SELECT NULL, 'open', role, project, 2, 1, 0, NULL, NULL, state, NULL, spec FROM task WHERE id = 80000 RETURNING id"
	updateOne   = "UPDATE task SET status = 'running' WHERE id = (SELECT id" + builders + " LIMIT 1) RETURNING id"
)

const (
	anID     = `^\d+\n$`
	tenLines = `^(.+\n){10}$`
	oneTask  = `form 80000 `
)

func (b *bench) board(t *testing.T) {
	c := bigCrew(t)
	twin := copyBoard(c)
	var (
		read   = newProbe(oneTask, "sqlite3", twin, selectOne)
		list   = newProbe(tenLines, "sqlite3", twin, selectReady)
		insert = newProbe(anID, "sqlite3", twin, insertOne)
		update = newProbe(anID, "sqlite3", twin, updateOne)
		bare   = newProbe(nothing, b.tool("bare"))
		driver = newProbe(oneTask, b.tool("baresqlite"), twin, selectOne)
		add    = newProbe(anID, "crew-board", "add", "Check the next form", "--role", "builder", "--after", "90000")
		ready  = newProbe(tenLines, "crew-board", "ready", "--limit", "10")
		show   = newProbe(oneTask, "crew-board", "show", "80000")
		claim  = newProbe(anID, "crew-board", "claim", "--role", "builder")
	)
	b.race(t, c, bare, driver, read, show, list, ready, insert, add, update, claim)

	b.add(beside("floor: bare Go", bare.wall.median(), "sqlite3 read", read.wall.median()))
	b.add(alone("  peak RSS", bare.peak))
	b.add(beside("floor: bare Go with SQLite", driver.wall.median(), "sqlite3 read", read.wall.median()))
	b.add(alone("  peak RSS", driver.peak))
	b.compare("crew-board show", show, "read", read)
	b.compare("crew-board ready --limit 10", ready, "read", list)
	b.compare("crew-board add", add, "write", insert)
	b.add(beside("  beside a read", add.wall.median(), "sqlite3 read", read.wall.median()))
	b.compare("crew-board claim", claim, "write", update)
	b.add(beside("  beside a read", claim.wall.median(), "sqlite3 read", read.wall.median()))
}

// idleTick has work ready and every slot taken, so that the tick must make its whole plan.
func (b *bench) idleTick(t *testing.T) {
	c := bigCrew(t, `conductor = "never"`)
	twin := copyBoard(c)
	fillSlots(c)
	tick, list := newProbe(nothing, "dispatch"), newProbe(tenLines, "sqlite3", twin, selectReady)
	b.race(t, c, list, tick)
	b.compare("dispatch, idle", tick, "read", list)
}

// copyBoard gives the peer a board of its own, since its writes would bypass the ledger.
func copyBoard(c *crewtest.Crew) string {
	twin := filepath.Join(c.Dir, "twin.db")
	c.Do("sqlite3", c.Home.BoardFile(), ".backup "+twin)
	return twin
}

func (b *bench) compare(what string, p *probe, kind string, peer *probe) {
	b.addRatio(what, p.wall.median(), "sqlite3 "+kind, peer.wall.median(), 2.5)
	b.addSize("  peak RSS", p.peak, 16*mb)
}
