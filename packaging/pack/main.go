// Command pack lays the built programs out with their manuals and completions: under a prefix, in
// tarballs and in Debian packages. packaging.mk runs it, from the top of the source tree.
package main

import (
	"syscall"
	"time"

	"nightcrew/pkg/cli"
)

func main() {
	syscall.Umask(0o022) // what root installs is for everyone to read
	text := func(name, usage string) cli.Flag { return &cli.StringFlag{Name: name, Usage: usage, Required: true} }
	programs := text("programs", "the `DIR` of the programs built for this machine")
	cli.Main(&cli.App{
		Name: "pack", Usage: "install or package the toolkit",
		Commands: []*cli.Command{{
			Name: "install", ArgsUsage: "PREFIX", Usage: "install, or replace an earlier installation",
			Flags: []cli.Flag{programs}, Action: installAction,
		}, {
			Name: "uninstall", ArgsUsage: "PREFIX", Usage: "remove what install put there",
			Action: func(c *cli.Context) error { return install(c.Args().First(), nil) },
		}, {
			Name: "dist", ArgsUsage: "OS/ARCH...", Usage: "make tarballs, Debian packages and checksums",
			Flags: []cli.Flag{
				programs, text("builds", "the `DIR` above each OS/ARCH"), text("into", "the `DIR` to fill"),
				text("maintainer", "the Debian `ADDRESS`"), &cli.Int64Flag{Name: "time", Usage: "the files' date, in Unix `SECONDS`"},
			},
			Action: distAction,
		}},
	})
}

func installAction(c *cli.Context) error {
	kit, err := readKit(c.String("programs"))
	if err != nil {
		return err
	}
	files, err := kit.layOut(c.String("programs"), portable)
	if err != nil {
		return err
	}
	return install(c.Args().First(), files)
}

func distAction(c *cli.Context) error {
	kit, err := readKit(c.String("programs"))
	if err != nil {
		return err
	}
	r := release{kit: kit, builds: c.String("builds"), into: c.String("into"), maintainer: c.String("maintainer"), time: time.Unix(c.Int64("time"), 0).UTC()}
	return r.publish(c.Args().Slice())
}
