package git

// Tree returns the tree of the commit that is checked out.
func (c Checkout) Tree() (string, error) { return c.git().text("rev-parse", "--verify", "HEAD^{tree}") }

// Dirty reports whether the owner's work tree has files that differ from its commit, or are in none.
func (r Repo) Dirty() (bool, error) {
	status, err := r.git().text("status", "--porcelain")
	return status != "", err
}
