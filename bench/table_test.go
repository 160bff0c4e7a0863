//go:build bench

package bench

import (
	"fmt"
	"io"
	"runtime"
	"text/tabwriter"
	"time"
)

// A size is in bytes. Its units are decimal, the stricter reading of a target.
type size int64

const (
	kb size = 1000
	mb      = 1000 * kb
)

func (s size) String() string {
	if s < mb {
		return fmt.Sprintf("%.1f KB", float64(s)/float64(kb))
	}
	return fmt.Sprintf("%.1f MB", float64(s)/float64(mb))
}

// A span is a duration that prints in milliseconds.
type span time.Duration

const ms = span(time.Millisecond)

func (s span) String() string { return fmt.Sprintf("%.1f ms", float64(s)/float64(ms)) }

// A ratio is a figure over its peer's.
type ratio float64

func (r ratio) String() string { return fmt.Sprintf("%.2fx", float64(r)) }

// A goal is a target, and whether it was met. The zero goal is for a row that only informs.
type goal struct {
	target string
	missed bool
}

func atMost[T interface {
	size | span | ratio
	fmt.Stringer
}](got, limit T) goal {
	return goal{limit.String(), got > limit}
}

type row struct {
	what, figure, peer, ratio string
	goal
}

func alone(what string, figure fmt.Stringer) row { return row{what: what, figure: figure.String()} }

func beside(what string, figure span, peer string, peers span) row {
	return row{what: what, figure: figure.String(), peer: fmt.Sprint(peers, " ", peer), ratio: over(figure, peers).String()}
}

func over(a, b span) ratio { return ratio(a) / ratio(b) }

func (r row) wants(g goal) row {
	r.goal = g
	return r
}

type table struct{ rows []row }

func (t *table) add(r row) { t.rows = append(t.rows, r) }

func (t *table) addRatio(what string, figure span, peer string, peers span, limit ratio) {
	t.add(beside(what, figure, peer, peers).wants(atMost(over(figure, peers), limit)))
}

func (t *table) addSize(what string, figure, limit size) {
	t.add(alone(what, figure).wants(atMost(figure, limit)))
}

func (t *table) print(w io.Writer) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "\nMEASURE\tFIGURE\tPEER\tRATIO\tAT MOST\tRESULT")
	results := map[string]int{}
	for _, r := range t.rows {
		result := ""
		if r.missed {
			result = "MISSED"
		} else if r.target != "" {
			result = "met"
		}
		results[result]++
		fmt.Fprintf(out, "%s\t%s\t%s\t%s\t%s\t%s\n", r.what, r.figure, r.peer, r.ratio, r.target, result)
	}
	fmt.Fprintf(out, "\n%d met, %d missed, on %s/%s with %d cores. A KB is 1,000 bytes.\n\n",
		results["met"], results["MISSED"], runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	return out.Flush()
}
