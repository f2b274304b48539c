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
	"aid/launch/internal/filename"
	"aid/launch/internal/localhost"
	"aid/launch/internal/repo/local"
	"aid/launch/internal/secret"
	"aid/launch/internal/textfile"
	"aid/sshhop/terminal"
)

// The reasons for leaving a file out that hold for the imported ones too.
const (
	whyForeignLink = "it is a link that came from a workspace"
	whyPrivate     = "it may hold settings, hooks or a login"
	whySecret      = "it looks like a secret"
	whyIrregular   = "it is not an ordinary file"
)

// Set is the user's files for one agent.
type Set struct {
	row     agents.Agent
	files   []file
	skipped []omission
	// tooLarge are the skills that there was no room for.
	tooLarge []string
	// sharers are the other agents that read some of the same folders of skills.
	sharers []agents.Agent
	// digest changes with the files, and with what was skipped.
	digest string
}

// omission is a file or folder that was left out.
type omission struct{ name, why string }

type file struct {
	// name is a path as [agents.Setup] spells them.
	name string
	// skill is the name of the folder that it belongs with, or "".
	skill string
	// reached is the path that led to it here, and source the same with no link in it.
	reached, source string
	size            int64
	executable      bool
	data            []byte

	// isTracked is set if data is still to be checked for a secret, which goes only if git tracks it.
	isTracked func(source string) bool

	// imports are those in data.
	imports []reference
	// spare is another name that it can have there, if it is imported or holds rules.
	spare string
	// shown is its name here, if it goes only because it is imported.
	shown string
}

// label is the name by which the user knows f.
func (f file) label() string { return cmp.Or(f.shown, f.name) }

// Collect reads the files that row names, following links, and the files that those import. Nothing that any row of table calls private
// is among them. Nor is what looks like a secret or what git would ignore, unless git tracks it in one of those folders.
// project is the checkout here that the launch works on, or "".
func Collect(ctx context.Context, machine localhost.Machine, row agents.Agent, table agents.Table, project string) (*Set, error) {
	c := collector{
		Set: &Set{row: row, sharers: sharersOf(row, table)}, machine: machine, folder: agentpath.Local(machine, row.Folder)[0],
		private: findPrivate(machine, table, row), seen: map[string]bool{}, weights: map[string]weight{},
		rules: map[string]checkoutRules{}, checkouts: map[string]checkout{},
	}
	for _, name := range slices.Concat(row.Setup.Instructions, row.Setup.Skills, row.Setup.Files) {
		if source := machine.Abs(c.folder, name); localhost.Exists(source) {
			c.visit(ctx, file{name: name, source: source}, nil, gitView{})
		}
	}
	if err := cmp.Or(ctx.Err(), c.checkSize()); err != nil {
		return nil, err
	}
	// The instructions and their imports get room before the skills.
	c.load(func(f file) bool { return c.unit(f) == "" })
	im := c.newImporter()
	im.followQueue(ctx, im.follow)
	c.fitSkills()
	c.load(func(f file) bool { return c.unit(f) != "" })
	im.followAttachments(ctx)
	if project != "" {
		im.refuseProject(project)
	}
	// They come first, so that a warning which names only a few files names these.
	c.skipped = append(im.refused, c.skipped...)
	// Once ctx has ended, git's rules may be missing, so the files must not be used.
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	c.takeDigest()
	return c.Set, nil
}

// Describe has a line for each file that would be sent, and for each that was left out.
func (s *Set) Describe() []string {
	var lines []string
	listed := map[string]bool{} // a file of a skill may go a second time, as an import
	for _, f := range s.files {
		if !listed[f.label()] {
			lines, listed[f.label()] = append(lines, "sends "+s.show(f.label())), true
		}
	}
	if len(lines) == 0 {
		lines = []string{"sends nothing: no instructions, skills or commands were found for " + s.row.Name}
	}
	for _, left := range s.skipped {
		lines = append(lines, "leaves out "+s.show(left.name)+": "+left.why)
	}
	for _, skill := range s.tooLarge {
		lines = append(lines, "leaves out "+s.show(skill)+": "+whyTooLarge)
	}
	return lines
}

func (s *Set) isInstructions(f file) bool { return slices.Contains(s.row.Setup.Instructions, f.name) }

// show spells a name for the user, on one line, as if the agent's folder were in its usual place.
func (s *Set) show(name string) string {
	if !strings.HasPrefix(name, "~/") && !path.IsAbs(name) {
		name = s.row.Folder[len(s.row.Folder)-1] + "/" + name
	}
	return strings.ReplaceAll(terminal.Printable(name), "\n", "?")
}

// collector walks the user's folders. It loads no file until it is known to have room.
type collector struct {
	*Set
	machine localhost.Machine
	// folder is the agent's, on this machine.
	folder  string
	private private
	// seen holds the name of each entry that was visited.
	seen map[string]bool
	// weights has that of each unit: see [Set.unit].
	weights map[string]weight
	// rules and checkouts hold what is known of each checkout that was met, by its top.
	rules     map[string]checkoutRules
	checkouts map[string]checkout
}

// visit adds a file, or all that is in a folder. above is the folders that led to it,
// and view is that of the last.
func (c *collector) visit(ctx context.Context, f file, above []fs.FileInfo, view gitView) {
	unit := c.unit(f)
	if w := c.weights[unit]; c.seen[f.name] || len(c.seen) > maxVisits || w.entries > maxEntries || unit != "" && !w.fits() {
		return
	}
	c.seen[f.name], c.weights[unit] = true, c.weights[unit].plus(weight{entries: 1})
	// Below the top, only the last part of the path can be a link.
	resolved := f.source
	info, err := os.Lstat(resolved)
	if err == nil && (above == nil || info.Mode()&fs.ModeSymlink != 0) {
		if resolved, err = filename.Real(f.source); err == nil {
			info, err = os.Stat(resolved)
		}
	}
	name := path.Base(f.name)
	view.ignored = view.ignored || view.covers(name, err == nil && info.IsDir())
	// A skill may be left out for its size, so its many files are not opened yet.
	isSecret := secret.Name(f.name) || secret.Name(resolved)
	if err == nil && f.skill != "" && resolved == f.source && info.Mode().IsRegular() {
		f.isTracked = view.tracks
	} else if err == nil {
		isSecret = looksSecret(f.name, resolved, info)
	}
	switch {
	case view.ignored && !view.tracks(f.source):
		c.skip(f, "git ignores it")
	case errors.Is(err, fs.ErrPermission):
		c.skip(f, textfile.Cause(err).Error())
	case err != nil:
		c.skip(f, "it is a link that leads nowhere")
	case resolved != f.source && local.CheckLinks(c.machine, f.source) != nil:
		c.skip(f, whyForeignLink)
	case strings.ContainsFunc(f.name, unicode.IsControl):
		c.skip(f, "its name holds a control character")
	case c.private.covers(f.name, resolved, info):
		c.skip(f, whyPrivate)
	case isSecret && (resolved != f.source || !view.tracks(resolved)):
		c.skip(f, whySecret)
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
		f.reached = c.machine.Abs(c.folder, f.name)
		c.files, c.weights[unit] = append(c.files, f), c.weights[unit].plus(weight{bytes: f.size})
	default:
		c.skip(f, whyIrregular)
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

// load reads the files for which wanted is true.
func (c *collector) load(wanted func(file) bool) {
	found := c.files
	c.files = nil
	for _, f := range found {
		if wanted(f) {
			var err error
			if f.data, err = readAtMost(f.source, f.size); err != nil {
				c.skip(f, textfile.Cause(err).Error())
				continue
			}
			if f.isTracked != nil && secret.Content(f.source, bytes.NewReader(f.data)) && !f.isTracked(f.source) {
				c.skip(f, whySecret)
				continue
			}
			if c.isInstructions(f) && (len(bytes.TrimSpace(f.data)) == 0 && !c.row.Setup.ReadsBlank || slices.ContainsFunc(c.files, c.isInstructions)) {
				continue // the agent does not read it here either
			}
		}
		c.files = append(c.files, f)
	}
}

func (s *Set) takeDigest() {
	hash := sha256.New()
	fmt.Fprintf(hash, "%#v\n", s.row.Setup)
	for _, f := range s.files {
		fmt.Fprintf(hash, "%q %t %v %d\n", f.name, f.executable, f.imports, len(f.data))
		hash.Write(f.data)
	}
	fmt.Fprintf(hash, "%q", s.skipped)
	s.digest = fmt.Sprintf("%x", hash.Sum(nil)[:16])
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
