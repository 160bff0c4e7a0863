package loop

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func TestAStateFolderIsBounded(t *testing.T) {
	for files, size := range map[int]int64{1: maxStateBytes + 1, maxStateFiles + 1: 0} {
		s := State(t.TempDir())
		first := filepath.Join(s.Of(1), "0")
		err := errors.Join(os.Mkdir(s.Of(1), 0o700), os.WriteFile(first, nil, 0o600), os.Truncate(first, size))
		for i := 1; i < files && err == nil; i++ {
			err = os.Link(first, filepath.Join(s.Of(1), strconv.Itoa(i)))
		}
		if err != nil {
			t.Fatal(err)
		}
		if err := s.Seal(1); err == nil || !strings.Contains(err.Error(), "over 32 MiB or 2000 files") {
			t.Errorf("%d files of %d bytes: %v", files, size, err)
		}
	}
}
