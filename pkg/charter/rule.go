package charter

// The rule of probation. docs/charters.md gives its error rates, which a test works out exactly.
const (
	// probation is how many tasks a new version is judged on.
	probation = 20
	// The old version is represented by its latest tasks, between these many. Too few are filled
	// up with good and bad ones in equal parts: Oracle changes a charter that did badly, not a perfect one.
	leastBaseline, mostBaseline = 10, 40
	// leastBad keeps a few unlucky tasks from deciding, however good the old version was.
	leastBad = 5
	// chance is the level of the test, at each look.
	chance = 0.02
)

// worse reports that a new version's tally is clearly worse than the old one's, by Fisher's
// exact test: were both the same, so many of the bad tasks would rarely fall to the new one.
func worse(old, next Tally) bool {
	if next.Bad < leastBad {
		return false
	}
	unknown := max(0, leastBaseline-old.Tasks)
	all, bad := old.Tasks+unknown+next.Tasks, old.Bad+(unknown+1)/2+next.Bad
	ways := 0.0
	for k := next.Bad; k <= min(bad, next.Tasks); k++ {
		ways += choose(bad, k) * choose(all-bad, next.Tasks-k)
	}
	return ways/choose(all, next.Tasks) <= chance
}

func choose(n, k int) float64 {
	ways := 1.0
	for i := range k {
		ways *= float64(n-i) / float64(i+1)
	}
	return ways
}

// judge applies the rule after each of a new version's first tasks, and returns the tally at
// which it stopped. Failures show sooner than successes, which wait for a review, so a pending
// task counts as good until it is known not to be.
func judge(old Tally, tries []Try) (next Tally, fails, passes bool) {
	tries = tries[:min(len(tries), probation)]
	for _, try := range tries {
		next.Tasks++
		if try.Mark == Bad {
			next.Bad++
		}
		if worse(old, next) {
			return next, true, false
		}
	}
	return next, false, tallyOf(tries).Tasks == probation
}
