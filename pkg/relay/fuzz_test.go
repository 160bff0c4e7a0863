package relay

import (
	"encoding/json"
	"io"
	"testing"
)

// Whatever a caller sends, the wrapper hangs up or reports a failure, and serves the next.
// The programs are not built here, so none can succeed.
func FuzzCall(f *testing.F) {
	f.Add([]byte(`{"Program":"sh","Args":["-c","true"]}`))
	f.Add([]byte(`{"Program":"../../../../../../bin/true"}`))
	f.Add([]byte(`{"Program":"crew-board","Args":[[[`))
	dir := f.TempDir()
	s, err := Serve(dir, nil)
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(s.Close)
	f.Fuzz(func(t *testing.T, frame []byte) {
		files, err := connect(dir)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range files {
			defer file.Close()
		}
		_, _ = files[0].Write(frame) // the wrapper may have hung up already
		_ = files[0].Close()
		complaint, _ := io.ReadAll(files[3])
		var a ask
		if json.NewDecoder(files[1]).Decode(&a) == nil && (a.Exit == nil || *a.Exit == 0 || len(complaint) == 0) {
			t.Fatalf("got %+v and %q", a, complaint)
		}
	})
}
