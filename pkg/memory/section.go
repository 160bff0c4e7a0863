package memory

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"unicode"

	"nightcrew/pkg/home"
)

// budget is the most bytes that Section returns. With a brief's heading and the longest fence that
// its lines can call for, that is under 8 KB.
const budget = 7_200

const (
	opening = "What the crew has noted, one fact a line. `crew-memory show NAME` prints one in full.\n"
	leftOut = "%d more are left out; find them with `crew-memory search WORD...`.\n"
)

// Section is the index for the brief of a role whose task has the text about: "" without facts,
// and otherwise whole lines, with no heading. Agents wrote them, so the caller must fence them.
func Section(h home.Home, role, about string) (string, error) {
	items, err := Of(h).scan()
	if len(items) == 0 {
		return "", err
	}
	text := []byte(opening)
	room, left := budget-len(fmt.Sprintf(leftOut, len(items))), len(items)
	for _, i := range rank(items, role, about) {
		line := items[i].String() + "\n"
		if len(text)+len(line) > room {
			break
		}
		text, left = append(text, line...), left-1
	}
	if left > 0 {
		text = fmt.Appendf(text, leftOut, left)
	}
	return string(text), nil
}

// rank sorts items newest first, and returns their positions in the order of a brief. The best
// matches and the role's own facts take turns, so that neither crowds out the other.
func rank(items []item, role, about string) []int {
	slices.SortFunc(items, func(a, b item) int {
		return cmp.Or(cmp.Compare(b.modified, a.modified), strings.Compare(a.Name, b.Name))
	})
	scores := score(items, about)
	var matching, own, others []int
	for i, it := range items {
		switch {
		case it.Role == role && role != "":
			own = append(own, i)
		case scores[i] > 0:
			matching = append(matching, i)
		default:
			others = append(others, i)
		}
	}
	bestFirst := func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) }
	slices.SortFunc(matching, bestFirst)
	slices.SortFunc(own, bestFirst)
	var order []int
	for turn := range max(len(matching), len(own)) {
		for _, queue := range [][]int{own, matching} {
			if turn < len(queue) {
				order = append(order, queue[turn])
			}
		}
	}
	return append(order, others...)
}

// score adds up the words of about that each name and description has. A word counts for more
// the fewer facts have it, which stands in for a list of stop words in any language.
func score(items []item, about string) []float64 {
	holders := map[string][]int{}
	var wanted []string
	for word := range words(about) {
		if _, seen := holders[word]; !seen {
			holders[word], wanted = nil, append(wanted, word)
		}
	}
	for i, it := range items {
		for word := range words(it.Name + " " + it.Description) {
			if have, ok := holders[word]; ok && (len(have) == 0 || have[len(have)-1] != i) {
				holders[word] = append(have, i)
			}
		}
	}
	scores := make([]float64, len(items))
	for _, word := range wanted {
		rarity := math.Log(float64(len(items)) / float64(max(len(holders[word]), 1)))
		for _, i := range holders[word] {
			scores[i] += rarity * rarity // one rare word outweighs several common ones
		}
	}
	return scores
}

// words yields the words of two letters or more, in lower case and without a plural's s.
func words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word := range strings.FieldsFuncSeq(fold(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			if word = strings.TrimSuffix(word, "s"); len(word) > 1 && !yield(word) {
				return
			}
		}
	}
}
