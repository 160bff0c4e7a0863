package intake

import (
	"regexp"
	"sync"
)

// patterns are compiled on first use, which keeps them out of every other command's start.
type patterns struct {
	colour, prefix                                   *regexp.Regexp
	goHeading, goroutine, goCall, goPlace, goLibrary *regexp.Regexp
	nodeHeading, nodeFrame, nodeLibrary              *regexp.Regexp
	pythonFrame, pythonError, pythonLibrary          *regexp.Regexp
	variable, unsafeName, secret                     *regexp.Regexp
}

const (
	isoTime = `\d{4}-\d\d-\d\dT[\d:.,]+(?:Z|[+-][\d:]+)`
	// journalTime covers journalctl's short, short-precise, short-iso, short-full, short-monotonic and short-unix.
	journalTime = `(?:\pL+\.? [ \d]\d \d\d:\d\d:[\d.]+|` + isoTime + `|\pL+ \d{4}-\d\d-\d\d [\d:]+ \S+|\[ *\d+\.\d+\]|\d{10}\.\d+)`
)

var compile = sync.OnceValue(func() *patterns {
	re := regexp.MustCompile
	return &patterns{
		colour: re(`\x1b\[[\d;]*m`),
		// The journal's "host name[pid]:", Compose's "name-1 |", or a bare timestamp.
		prefix: re(`^(?:` + journalTime + ` ((?:[\w.-]+ )?\S+\[\d+\]):|([\w.-]+[-_]\d+) +\|(?: ` + isoTime + `)?|` + isoTime + `)(?: |$)`),

		goHeading: re(`^(?:panic|fatal error): (.*)|http2?: panic serving \S+ (.*)`),
		goroutine: re(`^goroutine \d+ .*\[.*\]:$`),
		goCall:    re(`^(\S+)\([^()]*\)$|^created by |^\.\.\..*elided\.\.\.$`),
		goPlace:   re(`^\s*(\S.*\.\w+):\d+(?: \+0x| fp=|$)`),
		goLibrary: re(`^(?:bufio|bytes|container|context|crypto|database|encoding|fmt|html|internal|io|iter|log|maps|math|net|os|reflect|` +
			`regexp|runtime|slices|sort|strconv|strings|sync|testing|text|time)[./]|/pkg/mod/|/vendor/|@v\d`),

		nodeHeading: re(`\b(\w*(?:Error|Exception|Warning)|Trace)\]?((?: \[\w+\])?)(?:: (.*)|:?$)`),
		nodeFrame:   re(`^\s+at (?:async )?(?:(.+?) \((.*)\)|(\S.*:\d+:\d+))(?: \{|,)?$`),
		nodeLibrary: re(`^node:|^internal/|node_modules|^[^:]*$`),

		pythonFrame:   re(`^\s*File "(.*)", line \d+(?:, in (.*))?$`),
		pythonError:   re(`^([A-Za-z_][\w.<>]*)(?::|$)`),
		pythonLibrary: re(`(?:site|dist)-packages|/lib(?:64)?/python\d|\\Lib\\|^<frozen`),

		variable:   re(`"[^"]*"|'[^']*'|\S*\d\S*`),
		unsafeName: re(`[^\pL\d_.$*()<>-]+`),
		secret: re(`(?i)(://)[^/\s:@]*:[^/\s]*(@)|((?:bearer|basic) +)[\w.~+/=-]{8,}|` +
			`((?:passw(?:or)?d|secret|token|api[_-]?key|access[_-]?key|cookie)["']? *[=:] *)(?:"[^"]*"|'[^']*'|[^\s,;&)]+)|` +
			`\b(?:sk[-_]|gh[pousr]_|github_pat_|xox[a-z]-|AKIA|eyJ)[\w.-]{16,}`),
	}
})
