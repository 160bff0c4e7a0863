package memory

import (
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"nightcrew/pkg/durable"
)

// indexFile spares a brief from reading every fact. Each line holds a file's stamp and its entry,
// between tabs, and counts only while the stamp is the file's. It may be deleted at any time.
const indexFile = ".index"

// settling is the coarsest tick of a file system's clock. A file that changed more recently could
// change again and keep its stamp, so it stays out of the index file.
const settling = 2 * time.Second

// An item is an entry, with what stat said just before its file was read.
type item struct {
	Entry
	stamp    string
	modified int64
}

// Index returns every fact's entry, in order of name, as the files are now.
func (s Store) Index() ([]Entry, error) {
	items, err := s.scan()
	index := make([]Entry, len(items))
	for i, it := range items {
		index[i] = it.Entry
	}
	return index, err
}

// scan goes by the real clock, since files do.
func (s Store) scan() ([]item, error) { return s.scanAt(time.Now()) }

func (s Store) scanAt(now time.Time) ([]item, error) {
	names, err := s.names()
	if len(names) == 0 {
		return nil, err
	}
	dir, err := os.Open(string(s))
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	known, stale := s.loadIndex(len(names)), false
	items := make([]item, 0, len(names))
	for _, name := range names {
		var st unix.Stat_t
		if unix.Fstatat(int(dir.Fd()), name+suffix, &st, 0) != nil {
			continue // it has just gone
		}
		// The change time, unlike the modification time, also moves under `cp -p` and rsync.
		stamp := strconv.FormatInt(st.Ctim.Nano(), 36) + "." + strconv.FormatInt(st.Size, 36) + "." + strconv.FormatUint(st.Ino, 36)
		it := known[name]
		if it.stamp != stamp {
			f, err := read(name, s.file(name))
			it = item{Entry: f.brief()}
			if err == nil && st.Ctim.Nano() < now.Add(-settling).UnixNano() {
				it.stamp, stale = stamp, true
			}
		}
		it.modified = st.Mtim.Nano()
		items = append(items, it)
	}
	if stale || len(known) > len(items) {
		s.saveIndex(items)
	}
	return items, nil
}

func (s Store) loadIndex(size int) map[string]item {
	text, _ := os.ReadFile(s.path(indexFile)) // without it, every file is read
	known := make(map[string]item, size)
	for line := range strings.Lines(string(text)) {
		line, whole := strings.CutSuffix(line, "\n")
		if f := strings.Split(line, "\t"); whole && len(f) == 5 {
			known[f[1]] = item{stamp: f[0], Entry: Entry{f[1], f[2], f[3], f[4]}}
		}
	}
	return known
}

// saveIndex needs no lock: whichever writer wins, each line is checked before it is used.
func (s Store) saveIndex(items []item) {
	var text []byte
	for _, it := range items {
		if it.stamp != "" {
			text = append(text, strings.Join([]string{it.stamp, it.Name, it.Description, it.Type, it.Role}, "\t")+"\n"...)
		}
	}
	_ = durable.Write(s.path(indexFile), text, 0o600) // a full disk only makes the next brief slower
}
