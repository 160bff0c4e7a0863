package proc

import (
	"os"
	"testing"
)

// A process cannot pass for dead, or for another's child, by its name.
func FuzzName(f *testing.F) {
	f.Add("a) Z 1 (\n")
	f.Fuzz(func(t *testing.T, name string) {
		if err := os.WriteFile("/proc/self/comm", []byte(name), 0); err != nil {
			t.Fatal(err)
		}
		if p, ok := Lookup(os.Getpid()); !ok || p.Parent != os.Getppid() || p.Zombie {
			t.Fatalf("got %+v, %v", p, ok)
		}
	})
}
