// Watchdog checks the processes named in crew.toml, and exits if all is well. For anything else,
// arguments and errors included, it becomes watchdog-act. A Go program's memory follows the size
// of its file, and the libraries for flags and mail would take a healthy pass over 5 MB.
package main

import (
	"fmt"
	"os"
	"syscall"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/watch"
)

func main() {
	if len(os.Args) == 1 {
		if dog, err := watch.Find(); err == nil && dog.Calm() {
			return
		}
	}
	act := home.Program("watchdog-act")
	err := syscall.Exec(act, os.Args, os.Environ())
	fmt.Fprintf(os.Stderr, "watchdog: run %s: %v; install the toolkit again\n", act, err)
	os.Exit(fault.ExitConfig)
}
