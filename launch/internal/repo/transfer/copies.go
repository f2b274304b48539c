package transfer

import (
	"slices"

	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
)

// Copies is what a checkout's ledger says of its copies. It is the zero value if nothing was ever sent.
type Copies struct {
	// Repository is as in [git.Copy], and Plain the name of the checkout's copy for no branch.
	Repository, Plain string
	// Sent lists the copies that the repository has been sent to. Some may have been removed since.
	Sent []SentCopy
	// hasUnnamed means that it has more, which the first format recorded without their names.
	hasUnnamed bool
}

// SentCopy is one copy that a ledger knows of.
type SentCopy struct {
	Account, Name string
	// Branch is that of --branch, or "".
	Branch string
}

// Has reports whether the checkout has sent the copy of that repository and name, which was made for branch.
func (c Copies) Has(repository, name, branch string) bool {
	sent := c.hasUnnamed || slices.ContainsFunc(c.Sent, func(s SentCopy) bool { return s.Name == name })
	return sent && c.Repository == repository && (name == c.Plain && branch == "" || branch != "" && name == git.FolderFor(branch))
}

// CopiesOf reads the ledger of repo, which may be nil.
func CopiesOf(repo *local.Repository) (Copies, error) {
	l, err := readLedger(repo)
	if err != nil || l.ID == "" {
		return Copies{}, err
	}
	plain := Peer{Repo: repo}.copyIn(l)
	copies := Copies{Repository: plain.Repository, Plain: plain.Name, hasUnnamed: len(l.Sent) > 0}
	for _, s := range l.Sends {
		sent := SentCopy{Account: s.Account, Name: s.Copy, Branch: git.BranchOf(s.Copy, s.Branch)}
		if !slices.ContainsFunc(copies.Sent, func(c SentCopy) bool { return c.Account == sent.Account && c.Name == sent.Name }) {
			copies.Sent = append(copies.Sent, sent)
		}
	}
	return copies, nil
}
