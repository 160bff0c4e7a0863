// Command crew-confine applies a sandbox policy to itself, then becomes the command after it.
package main

import (
	"fmt"
	"os"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/sandbox"
)

const help = `NAME:
   crew-confine - run a command in the crew's sandbox

USAGE:
   crew-confine [--write PATH]... [--read PATH]... [--hide PATH]... [--offline] [--] COMMAND [ARG]...

DESCRIPTION:
   Example:
      crew-confine --write . -- make test

OPTIONS:
   --write PATH   may be read and written; nothing else may be written
   --read PATH    may be read, although it is below a hidden folder
   --hide PATH    may not be read; everything else may
   --offline      no network, not even loopback
   --dry-run      the same as --offline
   --help, -h     show help
   --version, -v  print the version

The exit status is the command's, or 127 if it is not found, 126 if it cannot be run,
78 if it cannot be confined, and 64 for wrong arguments.
`

func main() {
	status, err := run(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "crew-confine:", err)
	}
	os.Exit(status)
}

func run(words []string) (status int, err error) {
	if len(words) > 0 {
		switch words[0] {
		case "--help", "-h":
			fmt.Print(help)
			return 0, nil
		case "--version", "-v":
			fmt.Println("crew-confine version", cli.Version)
			return 0, nil
		}
	}
	policy, argv, err := sandbox.Unwrap(words)
	if err != nil {
		return fault.Code(err), err
	}
	return policy.Exec(argv)
}
