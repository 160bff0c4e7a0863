// Package ledger keeps the JSONL file of events, and the older files that were rotated out of it.
//
// The board is the truth, and each line is copied from it after its transaction commits. The
// file's last whole line says where to go on, so whoever comes next finishes the writing after a
// crash. Writers hold the board's lock. It needs a local file system.
package ledger

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"nightcrew/pkg/durable"
)

// A Ledger is the path of the current file.
type Ledger string

// An End is where the ledger stops.
type End struct {
	// Seq is that of the last whole line.
	Seq int64
	// whole is the size of the file without torn, which is what a crash left of the next line.
	whole int64
	torn  []byte
}

// Seq reads the number with which a line starts.
func Seq(line []byte) (int64, bool) {
	rest, ok := bytes.CutPrefix(line, []byte(`{"seq":`))
	digits, _, _ := bytes.Cut(rest, []byte(","))
	seq, err := strconv.ParseInt(string(digits), 10, 64)
	return seq, ok && err == nil
}

// End finds the last whole line, reading only the end of the file.
func (l Ledger) End() (End, error) {
	f, err := os.Open(string(l))
	if errors.Is(err, fs.ErrNotExist) {
		return End{Seq: l.lastRotated()}, nil
	} else if err != nil {
		return End{}, err
	}
	defer f.Close()
	size, err := f.Seek(0, io.SeekEnd)
	for span := int64(4096); err == nil; span *= 8 {
		tail := make([]byte, min(span, size))
		if _, err = f.ReadAt(tail, size-int64(len(tail))); err != nil {
			break
		}
		stop := bytes.LastIndexByte(tail, '\n') + 1
		start := bytes.LastIndexByte(tail[:max(stop-1, 0)], '\n') + 1
		if start == 0 && span < size {
			continue
		}
		end := End{whole: size - int64(len(tail)-stop), torn: tail[stop:]}
		var ok bool
		if stop == 0 {
			end.Seq = l.lastRotated()
		} else if end.Seq, ok = Seq(tail[start:stop]); !ok {
			return End{}, fmt.Errorf("%s: the last line is not an event; move the file away, and it is written anew from the board", l)
		}
		return end, nil
	}
	return End{}, err
}

// Append adds the lines that follow end, and syncs. It completes a torn line rather than repeat
// it, so that `tail -F | jq` never sees a broken one.
func (l Ledger) Append(end End, lines iter.Seq2[[]byte, error]) error {
	f, err := os.OpenFile(string(l), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	err = write(f, end, lines)
	if err = errors.Join(err, f.Sync(), f.Close()); err == nil && end.whole == 0 {
		err = durable.SyncDir(filepath.Dir(string(l)))
	}
	return err
}

func write(f *os.File, end End, lines iter.Seq2[[]byte, error]) error {
	var batch []byte
	for line, err := range lines {
		if err != nil {
			return err
		}
		if rest, ok := bytes.CutPrefix(line, end.torn); ok {
			line = rest
		} else if err := f.Truncate(end.whole); err != nil {
			return err
		}
		end.torn = nil
		if batch = append(append(batch, line...), '\n'); len(batch) > 1<<16 {
			if _, err := f.Write(batch); err != nil {
				return err
			}
			batch = batch[:0]
		}
	}
	_, err := f.Write(batch)
	return err
}

func (l Ledger) stem() string { return strings.TrimSuffix(string(l), ".jsonl") + "-" }

// Rotate renames the current file after its last line, such as ledger-000000123456.jsonl.
func (l Ledger) Rotate() error {
	end, err := l.End()
	if err != nil || end.whole == 0 || len(end.torn) > 0 {
		return err
	}
	if err := os.Rename(string(l), fmt.Sprintf("%s%012d.jsonl", l.stem(), end.Seq)); err != nil {
		return err
	}
	return durable.Write(string(l), nil, 0o600)
}

// rotated lists the older files in order, each with the seq of its last line.
func (l Ledger) rotated() (paths []string, last []int64) {
	dir := filepath.Dir(string(l))
	entries, _ := os.ReadDir(dir) // no folder, no files
	for _, e := range entries {
		path := filepath.Join(dir, e.Name())
		digits := strings.TrimSuffix(strings.TrimPrefix(path, l.stem()), ".jsonl")
		if seq, err := strconv.ParseInt(digits, 10, 64); err == nil {
			paths, last = append(paths, path), append(last, seq)
		}
	}
	return paths, last
}

func (l Ledger) lastRotated() int64 {
	if _, last := l.rotated(); len(last) > 0 {
		return last[len(last)-1]
	}
	return 0
}

// A Line is one whole line, valid until the next is read.
type Line struct {
	File   string
	Number int
	Text   []byte
}

// Lines yields every whole line in order, from the first file that goes past the seq after.
func (l Ledger) Lines(after int64) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		paths, last := l.rotated()
		for i, path := range append(paths, string(l)) {
			if (i == len(last) || last[i] > after) && !eachLine(path, yield) {
				return
			}
		}
	}
}

func eachLine(path string, yield func(Line, error) bool) bool {
	f, err := os.Open(path)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist) || yield(Line{}, err)
	}
	defer f.Close()
	in := bufio.NewReaderSize(f, 1<<16)
	for n := 1; ; n++ {
		text, err := in.ReadBytes('\n')
		if err != nil {
			return errors.Is(err, io.EOF) || yield(Line{}, err)
		}
		if !yield(Line{path, n, text[:len(text)-1]}, nil) {
			return false
		}
	}
}
