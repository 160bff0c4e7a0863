package charter

import (
	"slices"
	"strings"

	"nightcrew/pkg/board"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
)

// Kind is that of the proposals that change a charter. Each holds the whole new text, and the
// version that it was made against. It holds nothing else, so it can change no right, tool or budget.
const Kind = "charter"

// maxText bounds a charter that Oracle makes longer, since every run of the role pays for it.
const maxText = 32 << 10

// ReviewKey is the key of the planner's task about a proposal.
func ReviewKey(role string) string { return "charter:" + role }

// Proposed returns the open proposal about a role, or the zero Question.
func Proposed(b *board.Board, role string) (task.Question, error) {
	open, err := b.Questions(true, 0)
	open = slices.DeleteFunc(open, func(q task.Question) bool {
		return q.Proposal == nil || q.Proposal.Kind != Kind || q.Proposal.Name != role
	})
	return append(open, task.Question{})[0], err
}

// Draft makes the proposal that replaces the one passage old, or that adds to the end if that is "".
func Draft(h home.Home, b *board.Board, role, old, next string) (p task.Proposal, patch string, err error) {
	text, base, err := Text(h, role, "")
	if err != nil {
		return p, "", err
	}
	if !slices.Contains(h.RoleNames(), role) { // on a disk that ignores case, "Sage" would be sage's file without the rules for sage
		return p, "", fault.Usage("no role is spelled %q; the roles are: %s", role, strings.Join(h.RoleNames(), ", "))
	}
	changed := strings.Replace(text, old, next, 1)
	if old == "" {
		changed = strings.TrimRight(text, "\n") + "\n\n" + next + "\n"
	}
	s, err := standingOf(b, role)
	switch n := strings.Count(text, old); {
	case err != nil:
		return p, "", err
	case old != "" && n != 1:
		return p, "", fault.Usage("--old is in the charter %d times; copy a passage that occurs once from `crew-charter show %s`", n, role)
	case old == next || strings.TrimSpace(changed) == "":
		return p, "", fault.Usage("that changes nothing, or leaves nothing; give --new, --old or both")
	case len(changed) > max(maxText, len(text)):
		return p, "", fault.Usage("the charter would be over 32 KiB; replace a passage with a shorter one")
	case s.Trial != nil && s.Trial.Version == base:
		return p, "", fault.Usage("%s's charter is on probation; propose nothing until that is decided", role)
	}
	for _, version := range s.Failed {
		if tried, _, err := Text(h, role, version); err == nil && tried == changed {
			return p, "", fault.Usage("that is version %s, which was tried and reverted; propose something else, or nothing", version)
		}
	}
	p = task.Proposal{Kind: Kind, Name: role, Files: map[string]string{File: changed}, Values: map[string][]string{"base": {base}}}
	_, err = keep(h, role)
	return p, unified(role, text, changed), err
}

// Compare is the diff between two versions. With none given it is that of the open proposal, or
// else of the last change.
func Compare(h home.Home, b *board.Board, role, from, to string) (string, error) {
	next, _, err := Text(h, role, to)
	if err != nil {
		return "", err
	}
	open, err := Proposed(b, role)
	switch {
	case err != nil || from != "":
	case open.ID != 0:
		from, next = open.Proposal.Value("base"), open.Proposal.Files[File]
	default:
		from, err = Previous(h, role)
	}
	if err != nil {
		return "", err
	}
	old, _, err := Text(h, role, from)
	return unified(role, old, next), err
}
