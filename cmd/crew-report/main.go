// Command crew-report prints the report on the night, and as a chore mails it each morning.
package main

import (
	"os"

	"nightcrew/pkg/board"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/dispatch"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/report"
	"nightcrew/pkg/web"
	"nightcrew/pkg/world"
)

func main() {
	cli.Main(&cli.App{
		Name:  "crew-report",
		Usage: "tell what needs you, what landed, what is stuck, what healed and what it cost",
		Description: "The report is also mailed to the owner each day, at report.at in crew.toml.\n\n" +
			"Example:\n   crew report --since 22:00 --format html >night.html",
		Flags: dispatch.WrapFlags(
			&cli.StringFlag{Name: "since", Value: web.Usual, Usage: "report from this `TIME` on: 8h, 2d, 22:00 or a date"},
			&cli.StringFlag{Name: "format", Value: "text", Usage: "the `FORM`: text, markdown or html"},
			&cli.BoolFlag{Name: "fetch", Usage: "ask each project's remote, rather than compare with what was last fetched"}),
		Action: func(c *cli.Context) error {
			if !c.IsSet("run") {
				return show(c)
			}
			_, err := dispatch.Wrap(c, web.Morning)
			return err
		},
	})
}

func show(c *cli.Context) error {
	if _, err := cli.Args(c, 0, 0); err != nil {
		return err
	}
	format := c.String("format")
	style, asLines := map[string]report.Style{"text": report.Text(), "markdown": report.Markdown(), "md": report.Markdown()}[format]
	if !asLines && format != "html" {
		return fault.Usage("no format %q; use text, markdown or html", format)
	}
	since, err := cli.Past(c.String("since"), world.Now())
	if err != nil {
		return err
	}
	if since.After(world.Now()) {
		return fault.Usage("--since %s lies in the future; name a time that has passed", c.String("since"))
	}
	crew, err := home.FindCrew()
	if err != nil {
		return err
	}
	b, err := board.Open(crew.Home)
	if err != nil {
		return err
	}
	defer b.Close()
	n, err := report.NightOf(crew, b, since)
	if err != nil {
		return err
	}
	n.Add(report.Checkouts(crew, c.Bool("fetch")))
	if asLines {
		return n.Write(os.Stdout, style)
	}
	page, err := web.File(crew.Home, b, n)
	if err == nil {
		_, err = os.Stdout.Write(page)
	}
	return err
}
