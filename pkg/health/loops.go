package health

import (
	"cmp"
	"time"

	"nightcrew/pkg/loop"
)

// checkLoops finds the loops that are silent: overdue, or without work for longer than they
// expect. A tick reports broken files, and a firing its broken precheck.
func (p *pass) checkLoops() error {
	loops, err := loop.List(p.crew, p.board, p.now)
	if err != nil || len(loops) == 0 {
		return err
	}
	holds, err := p.board.Holds()
	if _, paused := holds.Paused(p.now); paused { // the owner knows of that
		return err
	}
	const late, twoPasses = time.Hour, 15 * time.Minute // a machine that has just woken catches up
	for _, l := range loops {
		key, fix := "loop."+l.Name, "see `loop-wrap list`, and try `loop-wrap run "+l.Name+"`"
		switch {
		case l.Broken != "":
		case p.now.Sub(l.Due) > late && (p.lasted(key, twoPasses) || p.was.has(key)):
			p.found(finding(key, fix, "the loop %s has not fired since it was due at %s: %s",
				l.Name, l.Due.Local().Format(time.Stamp), cmp.Or(l.Waits, "no precheck has come to its end")))
		case l.Starved && (p.lasted(key, twoPasses) || p.was.has(key)):
			p.found(finding(key, fix+"; its precheck may no longer see the work",
				"the loop %s has done no work since %s, which is longer than its expect_work", l.Name, l.Worked.Local().Format(time.Stamp)))
		}
	}
	return err
}
