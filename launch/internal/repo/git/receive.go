package git

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"aid/launch/internal/fault"
	"aid/launch/internal/remote"
)

var receiveJob = job{"receive", slices.Concat(copyFiles, []string{"partial.sh", "lfs.sh", "stock.sh", "receive.sh"})}

// Receiver is the far end of sending a snapshot to a copy. Call State, then perhaps
// Deliver, and at last Close.
type Receiver struct{ stream *remote.Stream }

// Receive starts looking at the copy, and returns at once. The copy will have
// subdirectory, even if git has no file there.
func (c Copy) Receive(ctx context.Context, r remote.Runner, subdirectory string) Receiver {
	return Receiver{remote.Start(ctx, r, receiveJob.command(c.args(subdirectory)...))}
}

// State waits for what was found.
func (r Receiver) State() (State, error) {
	text, err := r.stream.Answer()
	return parseAnswer(text).state, err
}

// Close lets the job end by itself. Waiting for that would cost a round trip.
func (r Receiver) Close() { r.stream.Close() }

// Delivery is what a copy is to become.
type Delivery struct {
	// Snapshot is the user's, which the copy records as sent.
	Snapshot Snapshot
	// The copy goes from one of these to the other. To is Snapshot, or its merge with the
	// work there. From is the zero value for a new copy.
	From, To Snapshot
	// Token is new with each delivery, and Format is as in State. With no Token, the copy keeps its
	// files and its branch, and To only names the branch whose upstream the settings have.
	Token, Format string
	// Shallow lists the commits at which the history ends.
	Shallow []string
	// Refs are set besides the snapshot's branch.
	Refs []Ref
	// Default is the user's default branch, or the zero value if the copy's is not to be moved.
	Default Ref
	// Leave are files that the snapshot lacks, but that are not to be deleted.
	Leave []string
	// Settings is nil if the copy's are up to date.
	Settings *Settings
	// Partial is nil for a full clone.
	Partial *Partial
	// Stocked is the digest of the objects that StockLFS has just sent, or "".
	Stocked string
	// Pointers means that this machine lacks the content of some files in Git LFS.
	Pointers bool
	// Pack has the objects that the copy lacks.
	Pack io.Reader
}

// Ref is a full ref name and the object that it points to.
type Ref struct{ Name, ID string }

// ShortName is a branch's name as the user would type it, such as main or origin/main.
func (r Ref) ShortName() string {
	return strings.TrimPrefix(strings.TrimPrefix(r.Name, "refs/heads/"), "refs/remotes/")
}

// Settings are what a copy takes over from the user's git config.
type Settings struct {
	Name, Email string
	Remotes     []Remote
	// Push has the keys that decide where git push goes, if not to the remote's URL.
	Push []Config
	// Upstream is the remote that the branch follows, and Merge its ref there.
	Upstream, Merge string
	// Excludes are the lines of the ignore files that are not in the checkout.
	Excludes []string
	// Active names the submodules that git submodule is to take for initialised.
	Active []string
	// Gitlinks are commits that a submodule is sent besides its history. They count only for the digest.
	Gitlinks []string
}

// Config is a key of git's config, and all of its values.
type Config struct {
	Key    string
	Values []string
}

// Remote is a remote's name, its URL and the ref of its default branch, which may be "".
type Remote struct{ Name, URL, Default string }

// Digest is what State.Settings is once a copy has s.
func (s Settings) Digest() string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(s.orders()+strings.Join(s.Gitlinks, " "))))
}

// noSHA256 is the code for a git that is too old for the repository. The reason is its version.
const noSHA256 remote.Code = "no-sha256"

// Deliver makes or updates the copy, and returns its folder.
func (r Receiver) Deliver(d Delivery) (State, error) {
	text, err := r.stream.Feed(d.write)
	if failure, ok := errors.AsType[*remote.Error](err); ok && failure.Code == noSHA256 {
		err = fault.New(fault.NoLaunch, "the host's git, version %q, is too old for this SHA-256 repository", failure.Reason).
			WithHint("install git 2.29 or later there")
	}
	return parseAnswer(text).state, err
}

// write sends the lines that read_orders takes, in receive.sh, and then the pack.
func (d Delivery) write(to io.Writer) error {
	orders := order("given", d.Snapshot.ID, d.Snapshot.Branch) + order("from", d.From.ID, d.From.Branch) +
		order("snapshot", d.To.ID, d.To.Branch) + order("token", d.Token) + order("format", d.Format)
	var lists strings.Builder
	lists.WriteString(d.Partial.orders() + order("stocked", d.Stocked))
	if d.Default.ID != "" {
		lists.WriteString(order("default-branch", d.Default.ID, d.Default.ShortName()))
	}
	if d.Pointers {
		lists.WriteString(order("pointers"))
	}
	for _, id := range d.Shallow {
		lists.WriteString(order("shallow", id))
	}
	for _, file := range d.Leave {
		lists.WriteString(order("leave", quote(file)))
	}
	if len(d.Refs) > 0 {
		// There may be very many, so they go as one block of known length. No name has a colon.
		var refs strings.Builder
		for _, ref := range d.Refs {
			refs.WriteString(ref.ID + " " + ref.Name + ":")
		}
		lists.WriteString(order("refs", fmt.Sprint(refs.Len())) + refs.String())
	}
	if d.Settings != nil {
		lists.WriteString(d.Settings.orders() + order("settings", d.Settings.Digest()))
	}
	pack := bufio.NewReader(d.Pack)
	count, err := CountObjects(pack)
	if err != nil {
		return err
	}
	orders += lists.String() + order("pack", fmt.Sprint(count))
	_, err = io.Copy(to, io.MultiReader(strings.NewReader(orders), pack))
	return err
}

// CountObjects returns how many objects a pack has, and consumes none of it.
func CountObjects(pack *bufio.Reader) (uint32, error) {
	// A pack starts with a signature, a version and that count, of four bytes each.
	header, err := pack.Peek(12)
	if err != nil {
		return 0, err
	}
	return binary.BigEndian.Uint32(header[8:]), nil
}

func (s Settings) orders() string {
	var orders strings.Builder
	add := func(words ...string) {
		if !slices.Contains(words, "") {
			orders.WriteString(order(words...))
		}
	}
	add("user", "name", s.Name)
	add("user", "email", s.Email)
	for _, config := range s.Push {
		add("replace", config.Key)
		for _, value := range config.Values {
			add("add", config.Key, value)
		}
	}
	for _, remote := range s.Remotes {
		add("remote", remote.Name, remote.URL)
		add("default", remote.Name, remote.Default)
	}
	for _, name := range s.Active {
		add("active", name)
	}
	add("upstream", s.Upstream, s.Merge)
	for _, line := range s.Excludes {
		add("exclude", line)
	}
	return orders.String()
}

// order is one line. A line break in a value would start another order, so it becomes a space.
func order(words ...string) string {
	return strings.ReplaceAll(strings.Join(words, " "), "\n", " ") + "\n"
}
