// Package setup gives an agent in a workspace the user's own instructions, skills
// and commands, and spares it the first-run questions.
//
// Start with [Collect], then [Sender]. The files go where the agent looks for them
// anyway. A manifest there records each one that dl put in place, with its checksum.
// Only a file that still has that checksum is ever replaced or removed.
package setup

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"aid/agents"
	"aid/launch/internal/agentpath"
	"aid/launch/internal/fault"
	"aid/launch/internal/localhost"
	"aid/launch/internal/repo/local"
	"aid/launch/internal/secret"
	"aid/launch/internal/textfile"
	"aid/sshhop/terminal"
)

const (
	maxBytes = 20 << 20
	// maxEntries bounds the files and folders, which links can multiply without end.
	maxEntries = 20_000
)

// Set is the user's files for one agent.
type Set struct {
	row     agents.Agent
	files   []file
	skipped []omission
	// digest changes with anything above.
	digest string
}

// omission is a file or folder that was left out.
type omission struct{ name, why string }

type file struct {
	// name is a path as [agents.Setup] spells them.
	name string
	// skill is the name of the folder that it belongs with, or "".
	skill      string
	source     string
	size       int64
	executable bool
	data       []byte
}

// Collect reads the files that row names, following links. Nothing that any row of table calls private
// is among them. Nor is what looks like a secret or what git would ignore, unless git tracks it in one of those folders.
func Collect(ctx context.Context, machine localhost.Machine, row agents.Agent, table agents.Table) (*Set, error) {
	c := collector{Set: &Set{row: row}, machine: machine, private: findPrivate(machine, table, row), seen: map[string]bool{}, rules: map[string]checkoutRules{}}
	folder := agentpath.Local(machine, row.Folder)[0]
	for _, name := range slices.Concat(row.Setup.Instructions, row.Setup.Skills, row.Setup.Files) {
		if source := machine.Abs(folder, name); localhost.Exists(source) {
			c.visit(ctx, file{name: name, source: source}, nil, gitView{})
		}
	}
	// Once ctx has ended, git's rules may be missing, so the files must not be used.
	if err := cmp.Or(ctx.Err(), c.checkSize()); err != nil {
		return nil, err
	}
	c.read()
	return c.Set, nil
}

// Describe has a line for each file that would be sent, and for each that was left out.
func (s *Set) Describe() []string {
	var lines []string
	for _, f := range s.files {
		lines = append(lines, "sends "+s.show(f.name))
	}
	if len(lines) == 0 {
		lines = []string{"sends nothing: no instructions, skills or commands were found for " + s.row.Name}
	}
	for _, left := range s.skipped {
		lines = append(lines, "leaves out "+s.show(left.name)+": "+left.why)
	}
	return lines
}

func (s *Set) isInstructions(f file) bool { return slices.Contains(s.row.Setup.Instructions, f.name) }

// show spells a name for the user, on one line, as if the agent's folder were in its usual place.
func (s *Set) show(name string) string {
	if !strings.HasPrefix(name, "~/") {
		name = s.row.Folder[len(s.row.Folder)-1] + "/" + name
	}
	return strings.ReplaceAll(terminal.Printable(name), "\n", "?")
}

// collector walks the user's folders. It loads no file until the whole is known to be small enough.
type collector struct {
	*Set
	machine localhost.Machine
	private private
	// seen holds the name of each entry that was visited.
	seen map[string]bool
	// rules holds those of each checkout that was met, by its top.
	rules map[string]checkoutRules
}

// visit adds a file, or all that is in a folder. above is the folders that led to it,
// and view is that of the last.
func (c *collector) visit(ctx context.Context, f file, above []fs.FileInfo, view gitView) {
	if c.seen[f.name] || len(c.seen) > maxEntries {
		return
	}
	c.seen[f.name] = true
	resolved, err := filepath.EvalSymlinks(f.source)
	var info fs.FileInfo
	if err == nil {
		info, err = os.Stat(resolved)
	}
	name := path.Base(f.name)
	view.ignored = view.ignored || view.covers(name, err == nil && info.IsDir())
	switch {
	case view.ignored && !view.tracks(f.source):
		c.skip(f, "git ignores it")
	case errors.Is(err, fs.ErrPermission):
		c.skip(f, textfile.Cause(err).Error())
	case err != nil:
		c.skip(f, "it is a link that leads nowhere")
	case resolved != f.source && local.CheckLinks(c.machine, f.source) != nil:
		c.skip(f, "it is a link that came from a workspace")
	case strings.ContainsFunc(f.name, unicode.IsControl):
		c.skip(f, "its name holds a control character")
	case c.private.covers(f.name, resolved, info):
		c.skip(f, "it may hold settings, hooks or a login")
	case looksSecret(f.name, resolved, info) && (resolved != f.source || !view.tracks(resolved)):
		c.skip(f, "it looks like a secret")
	case slices.ContainsFunc(above, func(folder fs.FileInfo) bool { return os.SameFile(folder, info) }):
		c.skip(f, "it is a link to a folder that holds it")
	case info.IsDir():
		if view = view.in(name); !slices.Contains(c.row.Setup.Skills, f.name) && (f.skill == f.name || above == nil || resolved != f.source) {
			view = c.around(ctx, view, resolved)
		}
		f.source = resolved
		c.visitFolder(ctx, f, append(above, info), view)
	case info.Mode().IsRegular():
		f.source, f.size, f.executable = resolved, info.Size(), info.Mode()&0o100 != 0
		c.files = append(c.files, f)
	default:
		c.skip(f, "it is not an ordinary file")
	}
}

// looksSecret judges an entry by its own name, and by the name and the start of what it leads to.
func looksSecret(name, resolved string, info fs.FileInfo) bool {
	if info.IsDir() {
		// A skill may well be named credentials.
		return path.Base(name)[0] == '.' && secret.Name(name)
	}
	return secret.Name(name) || info.Mode().IsRegular() && secret.File("/", resolved)
}

func (c *collector) visitFolder(ctx context.Context, folder file, above []fs.FileInfo, view gitView) {
	entries, err := os.ReadDir(folder.source)
	if err != nil {
		c.skip(folder, textfile.Cause(err).Error())
		return
	}
	holdsSkills := slices.Contains(c.row.Setup.Skills, folder.name)
	view = c.at(ctx, view, folder.source)
	for _, entry := range entries {
		// A hidden entry at the top is the agent's own, such as the skills that come with codex.
		name := entry.Name()
		if name == ".git" || name == ".DS_Store" || len(above) == 1 && name[0] == '.' {
			continue
		}
		f := file{name: path.Join(folder.name, name), skill: folder.skill, source: filepath.Join(folder.source, name)}
		if holdsSkills && localhost.IsDir(f.source) {
			f.skill = f.name
		}
		c.visit(ctx, f, above, view)
	}
}

func (c *collector) skip(f file, why string) { c.skipped = append(c.skipped, omission{f.name, why}) }

func (c *collector) checkSize() error {
	const hint = "move what the agent does not need out of its folders, or launch with --no-setup"
	var total int64
	for _, f := range c.files {
		total += f.size
	}
	switch {
	case total > maxBytes:
		var largest []string
		bySize := slices.SortedStableFunc(slices.Values(c.files), func(a, b file) int { return cmp.Compare(b.size, a.size) })
		for _, f := range bySize[:min(3, len(bySize))] {
			largest = append(largest, fmt.Sprintf("%s (%.1f MiB)", c.show(f.name), float64(f.size)/(1<<20)))
		}
		return fault.New(fault.Usage, "--setup sends at most %d MiB, and your files for %s have more; the largest: %s",
			maxBytes>>20, c.row.Name, strings.Join(largest, ", ")).WithHint(hint)
	case len(c.seen) > maxEntries:
		return fault.New(fault.Usage, "--setup sends at most %d files and folders, and you have more for %s, most of them in %s",
			maxEntries, c.row.Name, c.show(c.fullestFolder())).WithHint(hint)
	}
	return nil
}

// fullestFolder is the skill, or the like, that has the most entries.
func (c *collector) fullestFolder() (fullest string) {
	counts := map[string]int{}
	for name := range c.seen {
		depth := 2
		if strings.HasPrefix(name, "~/") {
			depth = 4
		}
		parts := strings.Split(name, "/")
		folder := path.Join(parts[:min(depth, len(parts))]...)
		if counts[folder]++; counts[folder] > counts[fullest] {
			fullest = folder
		}
	}
	return fullest
}

// read loads the files, and takes the digest.
func (c *collector) read() {
	hash, found := sha256.New(), c.files
	fmt.Fprintf(hash, "%q\n", c.row.Setup)
	c.files = nil
	for _, f := range found {
		var err error
		if f.data, err = readAtMost(f.source, f.size); err != nil {
			c.skip(f, textfile.Cause(err).Error())
			continue
		}
		if c.isInstructions(f) && (len(bytes.TrimSpace(f.data)) == 0 || slices.ContainsFunc(c.files, c.isInstructions)) {
			continue // the agent does not read it here either
		}
		c.files = append(c.files, f)
		fmt.Fprintf(hash, "%q %t %d\n", f.name, f.executable, len(f.data))
		hash.Write(f.data)
	}
	fmt.Fprintf(hash, "%q", c.skipped)
	c.digest = fmt.Sprintf("%x", hash.Sum(nil)[:16])
}

// readAtMost does not wait or run on if the file has changed since it was measured.
func readAtMost(name string, size int64) ([]byte, error) {
	f, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data := make([]byte, size)
	_, err = io.ReadFull(f, data)
	return data, err
}
