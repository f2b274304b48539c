package job

import (
	"context"
	"reflect"
	"slices"

	"aid/launch/internal/localhost"
	"aid/launch/internal/repo/local"
	"aid/launch/internal/repo/transfer"
	"aid/launch/internal/session"
	"aid/launch/internal/state"
)

// Records are what this machine remembers of the copies and the worktrees that it has made.
// Nothing is removed on their word alone: a checkout's own ledger says what it has sent and pulled.
type Records struct {
	// Sites are the accounts that have any.
	Sites []Site `json:"sites"`
	// Copies are those that were sent from here.
	Copies []Sent `json:"copies"`
	// Branches are those that have a worktree or a copy. They serve Tab.
	Branches []Branch `json:"branches"`
	// Adopted lists the repositories whose ledgers were read for the copies that an earlier dl sent.
	Adopted []string `json:"adopted"`
}

// Site is an account, and the way to it.
type Site struct {
	Account string `json:"account"`
	session.Route
}

// Branch is the name of one, in an account.
type Branch struct {
	Account string `json:"account"`
	Name    string `json:"name"`
}

// Sent is a copy that was sent from this machine.
type Sent struct {
	Account string `json:"account"`
	// Repository and Name are as in git.Copy, and Branch is that of --branch.
	Repository string `json:"repository"`
	Name       string `json:"name"`
	Branch     string `json:"branch,omitempty"`
	// Checkout is the folder here that it was last sent from, and Workspace how that line spelt the workspace, if that is known.
	Checkout  string `json:"checkout"`
	Workspace string `json:"workspace,omitempty"`
}

func (s Sent) same(other Sent) bool {
	return s.Account == other.Account && s.Repository == other.Repository && s.Name == other.Name
}

// Store is the file of Records, as the checkout in Top sees it. Top and Ledger are zero values outside a checkout.
type Store struct {
	Machine localhost.Machine
	Top     string
	Ledger  transfer.Copies
}

// OpenStore returns the checkout around the machine's directory, and the records as it sees them.
// The store can be used even after an error.
func OpenStore(ctx context.Context, machine localhost.Machine) (checkout *local.Repository, _ Store, _ error) {
	here, err := local.NewGit(machine)
	if err == nil {
		checkout, err = local.Open(ctx, here)
	}
	if err != nil {
		checkout = nil
	}
	return checkout, StoreOf(machine, checkout), err
}

// StoreOf is the machine's records as checkout, which may be nil, sees them.
func StoreOf(machine localhost.Machine, checkout *local.Repository) Store {
	store := Store{Machine: machine}
	if checkout != nil {
		store.Top = checkout.Top
		store.Ledger, _ = transfer.CopiesOf(checkout) // the transfer itself reports a damaged ledger
	}
	return store
}

func (s Store) file() state.File[Records] {
	return state.File[Records]{Path: s.Machine.StatePath("jobs", "made.json"), Version: 1}
}

// Checkout is that of the ledger.
func (s Store) Checkout() Checkout { return Checkout{s.Ledger.Repository, s.Ledger.Plain} }

// Read returns the records. If the file cannot be read, they have what the ledger says.
func (s Store) Read() (Records, error) {
	records, err := s.file().Read()
	s.adopt(&records)
	return records, err
}

// adopt adds the ledger's copies, once. After that the records know better, since a ledger keeps removed copies.
func (s Store) adopt(r *Records) {
	if s.Ledger.Repository == "" || slices.Contains(r.Adopted, s.Ledger.Repository) {
		return
	}
	r.Adopted = append(r.Adopted, s.Ledger.Repository)
	for _, c := range s.Ledger.Sent {
		r.Copies = append(r.Copies, Sent{Account: c.Account, Repository: s.Ledger.Repository, Name: c.Name, Branch: c.Branch, Checkout: s.Top})
	}
}

// Update applies change. Most calls change nothing, and so write nothing.
func (s Store) Update(ctx context.Context, change func(*Records)) error {
	stored, err := s.file().Read()
	changed := Records{slices.Clone(stored.Sites), slices.Clone(stored.Copies), slices.Clone(stored.Branches), slices.Clone(stored.Adopted)}
	s.adopt(&changed)
	if change(&changed); err != nil || reflect.DeepEqual(stored, changed) {
		return err
	}
	return s.file().Update(ctx, func(r *Records) error {
		s.adopt(r)
		change(r)
		return nil
	})
}

// AddSite records an account, or the new way to it.
func (r *Records) AddSite(site Site) {
	r.Sites = put(r.Sites, site, func(old Site) bool { return old.Account == site.Account })
}

// AddCopy records a copy, or where it was sent from this time.
func (r *Records) AddCopy(sent Sent) { r.Copies = put(r.Copies, sent, sent.same) }

func put[T any](list []T, item T, replaces func(T) bool) []T {
	if i := slices.IndexFunc(list, replaces); i >= 0 {
		list[i] = item
		return list
	}
	return append(list, item)
}

// DropCopy forgets a copy.
func (r *Records) DropCopy(sent Sent) { r.Copies = slices.DeleteFunc(r.Copies, sent.same) }

// AddBranch records a branch, unless its name is "".
func (r *Records) AddBranch(b Branch) {
	if b.Name != "" && !slices.Contains(r.Branches, b) {
		r.Branches = append(r.Branches, b)
	}
}

// KeepBranches forgets the account's branches for which keep is false.
func (r *Records) KeepBranches(account string, keep func(name string) bool) {
	r.Branches = slices.DeleteFunc(r.Branches, func(b Branch) bool { return b.Account == account && !keep(b.Name) })
}

// BranchesAt returns the branches of the accounts at an address.
func (r *Records) BranchesAt(address string) (names []string) {
	for _, b := range r.Branches {
		if slices.ContainsFunc(r.Sites, func(s Site) bool { return s.Account == b.Account && s.Address == address }) {
			names = append(names, b.Name)
		}
	}
	return names
}

// DropSite forgets an account, with all in it.
func (r *Records) DropSite(account string) {
	r.KeepBranches(account, func(string) bool { return false })
	r.Sites = slices.DeleteFunc(r.Sites, func(s Site) bool { return s.Account == account })
	r.Copies = slices.DeleteFunc(r.Copies, func(s Sent) bool { return s.Account == account })
}

// CopiesAt returns those of one account.
func (r *Records) CopiesAt(account string) []Sent {
	return slices.DeleteFunc(slices.Clone(r.Copies), func(s Sent) bool { return s.Account != account })
}
