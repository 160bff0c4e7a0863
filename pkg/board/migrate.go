package board

import (
	"embed"
	"fmt"

	_ "modernc.org/sqlite" // the driver

	"nightcrew/pkg/fault"
)

//go:embed migrations/*.sql
var migrations embed.FS

func (b *Board) migrate() error {
	steps, err := migrations.ReadDir("migrations")
	if err != nil {
		return err
	}
	version, err := one[int](b, "PRAGMA user_version")
	if err != nil || version == len(steps) {
		return err
	}
	lock, err := b.lock() // switching to WAL ignores the busy timeout
	if err != nil {
		return err
	}
	defer lock.Release()
	if version, err = one[int](b, "PRAGMA user_version"); err != nil {
		return err
	} else if version > len(steps) {
		return fault.Config("%s has format %d, and this Nightcrew knows only %d; upgrade Nightcrew", b.file, version, len(steps))
	}
	if end, _ := b.ledger().End(); version == 0 && end.Seq > 0 && b.file == b.home.BoardFile() { // an empty board would pass for the truth
		return fault.Config("%s is missing or empty, but the ledger has %d events; run `crew restore`", b.file, end.Seq)
	}
	if err := b.useWAL(); err != nil {
		return err
	}
	for ; version < len(steps); version++ {
		script, err := migrations.ReadFile("migrations/" + steps[version].Name())
		if err != nil {
			return err
		}
		err = b.transact("BEGIN IMMEDIATE", func() error {
			return b.script(fmt.Sprintf("%s; PRAGMA user_version = %d", script, version+1))
		})
		if err != nil {
			return fmt.Errorf("migration %s: %w", steps[version].Name(), err)
		}
	}
	return nil
}

// useWAL tries again while another process is still reading the empty file's version.
func (b *Board) useWAL() (err error) {
	for range 1000 {
		if _, err = one[string](b, "PRAGMA journal_mode = WAL"); !isBusy(err) {
			break
		}
	}
	return err
}
