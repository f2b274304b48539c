// Package preferences gives an agent in a workspace the user's theme, model, key bindings and deny rules.
//
// Start with [Read], then [Launch.Need]. Only the keys that the agent's row lists are taken, each checked by its kind.
// They become arguments, so they hold for one launch. What an agent reads only from a file is among [Set.Files].
package preferences

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"aid/agents"
	"aid/launch/internal/agentpath"
	"aid/launch/internal/fault"
	"aid/launch/internal/localhost"
	"aid/launch/internal/plan"
	"aid/launch/internal/repo/local"
	"aid/launch/internal/textfile"
)

// Set is the user's preferences for one launch of one agent.
type Set struct {
	// Files are for the agent's folder there.
	Files []File
	// Warnings name the deny rules that cannot go.
	Warnings []string

	row      agents.Agent
	machine  localhost.Machine
	folder   string
	own      ownArgs
	settings []setting
	// counterparts map folders here to their paths in the workspace, for translating rules.
	counterparts []counterpart
	// stays has a line for each file, with the keys that do not go.
	stays []string
}

// File is the harmless part of one of the user's files. Name is its path in the agent's folder there.
type File struct {
	Name string
	// Spare, if it is set, serves as well if the host has its own file at Name.
	Spare string
	Data  []byte
}

// setting is a known key, with a value of its kind: a string, a bool or a []string.
type setting struct {
	agents.Preference
	names []string
	value any
}

func (s setting) key() string { return strings.Join(s.names, ".") }

func (s setting) forbids() bool { return s.Kind == agents.Names || s.Kind == agents.Rules }

// Checkout has the folders here that the agent works on there. Each may be empty.
type Checkout struct {
	// Dir is the one of which the agent has a copy or a worktree.
	Dir string
	// IsCopy means that it is a copy, which lacks the files that git ignores.
	IsCopy bool
	// Container is the one that the workspace was made from.
	Container string
	// Start is the folder here that corresponds to the agent's working directory.
	Start string
}

// Read reads the preferences for a launch of argv.
func Read(machine localhost.Machine, row agents.Agent, argv []string, checkout Checkout) (*Set, error) {
	s, p := &Set{row: row, machine: machine}, row.Preferences
	if len(p.Keys) == 0 {
		return s, nil
	}
	s.folder = agentpath.Local(machine, row.Folder)[0]
	s.counterparts = withLinksResolved(
		counterpart{here: machine.Home(), there: "~"},
		counterpart{here: s.folder, there: "/" + folderSlot},
		counterpart{here: checkout.Dir, there: "/" + checkoutSlot, fromAbove: true},
		counterpart{here: checkout.Container, there: "/" + containerSlot, fromAbove: true})
	var err error
	if s.own, err = readOwnArgs(row, argv); err != nil {
		return nil, err
	}
	s.readOlder()
	for _, source := range s.sources() {
		if err := s.readSource(source); err != nil {
			return nil, err
		}
	}
	if err := s.readProject(checkout); err != nil {
		return nil, err
	}
	for _, filtered := range p.Filtered {
		if err := s.readFiltered(filtered); err != nil {
			return nil, err
		}
	}
	s.dropOverruled()
	if doc, err := s.merged(s.own.inline, ""); err != nil {
		return nil, s.own.badInline(row, err)
	} else if len(doc) > plan.MaxArgument {
		return nil, fault.New(fault.Usage, "your preferences for %s are over the limit of 120 KiB", row.Name).
			WithHint("shorten your rules, or launch with --no-setup")
	}
	return s, nil
}

const noSetupHint = "mend it, or launch with --no-setup"

// source is a settings file. A rule's /path starts at anchor.
type source struct{ file, anchor string }

func (s *Set) sources() (all []source) {
	p, names := s.row.Preferences, slices.Clone(s.row.Preferences.Files)
	if s.own.profile != "" {
		names = append(names, s.own.profile+p.Profiles.Suffix)
	}
	for _, name := range names {
		file := s.machine.Abs(s.folder, name)
		all = append(all, source{file, filepath.Dir(file)})
	}
	return all
}

// readProject puts the checkout's settings above the user's, as they are at home.
// The agent reads them there by itself, except for the private ones, which a copy lacks.
func (s *Set) readProject(checkout Checkout) error {
	p := s.row.Preferences
	s.yieldTo(checkout.Start, p.Project)
	if !checkout.IsCopy {
		if checkout.Dir == "" { // a worktree lacks them, at home too
			s.yieldTo(checkout.Start, p.Private)
		}
		return nil
	}
	if p.Private == "" {
		return nil
	}
	for _, dir := range union([]string{checkout.Dir, s.machine.Dir}, nil) {
		file := filepath.Join(dir, p.Private)
		if err := local.CheckLinks(s.machine, file); err != nil {
			return s.unreadable(file, err)
		}
		if err := s.readSource(source{file, s.machine.Dir}); err != nil {
			return err
		}
	}
	return nil
}

// yieldTo drops the settings that a project's file decides. What forbids never yields.
func (s *Set) yieldTo(dir, name string) {
	if dir == "" || name == "" {
		return
	}
	file := filepath.Join(dir, name)
	if slices.ContainsFunc(s.sources(), func(mine source) bool { return mine.file == file }) {
		return // the project is the home directory
	}
	// The agent itself reports a broken one.
	text, _ := readText(file)
	doc, _ := parse(file, text)
	var yielded []string
	s.settings = slices.DeleteFunc(s.settings, func(one setting) bool {
		last := len(one.names) - 1
		isSet := within(doc, one.names[:last])[one.names[last]] != nil || slices.ContainsFunc(one.Unless, func(key string) bool { return doc[key] != nil })
		if one.forbids() || !isSet {
			return false
		}
		yielded = append(yielded, one.key())
		return true
	})
	if len(yielded) > 0 {
		s.stays = append(s.stays, "lets "+s.show(file)+" overrule "+list(yielded))
	}
}

// readOlder passes over a file that is broken: the agent rewrites it all the time, and it has no rules.
func (s *Set) readOlder() {
	paths := agentpath.Local(s.machine, s.row.Preferences.Older)
	if len(paths) == 0 {
		return
	}
	if info, err := os.Stat(paths[0]); err != nil || !info.Mode().IsRegular() {
		return
	}
	data, _ := os.ReadFile(paths[0]) // it outgrows the limit of readText
	names := s.row.Preferences.OlderKeys
	if !slices.ContainsFunc(names, func(name string) bool { return bytes.Contains(data, []byte(`"`+name+`"`)) }) {
		return // which spares most launches the parsing of megabytes
	}
	values := topLevelText(data)
	for _, name := range names {
		if known, ok := s.known([]string{name}); ok && isWord(values[name]) {
			s.add(setting{known, []string{name}, values[name]})
		}
	}
}

// readText returns "" for a file that is not there. A broken link or a pipe is an error, since either may stand for rules.
func readText(file string) (string, error) {
	info, err := os.Stat(file)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return "", checkAbsent(file)
	case err == nil && !info.Mode().IsRegular() && !info.IsDir():
		if null, _ := os.Stat(os.DevNull); !os.SameFile(info, null) {
			return "", errors.New("it is not an ordinary file")
		}
	}
	return textfile.Read(file)
}

// checkAbsent fails if a file is missing only because it is a broken link, or its folder is.
func checkAbsent(file string) error {
	for _, name := range []string{file, filepath.Dir(file)} {
		if _, err := os.Readlink(name); err != nil {
			continue
		}
		if _, err := os.Stat(name); err != nil {
			return errors.New("the link " + list([]string{filepath.Base(name)}) + " is broken")
		}
	}
	return nil
}

func (s *Set) unreadable(file string, cause error) error {
	return fault.New(fault.Usage, "cannot read your preferences in %s: %w", s.show(file), cause).WithHint(noSetupHint)
}

func (s *Set) readSource(from source) error {
	text, err := readText(from.file)
	if err != nil {
		return s.unreadable(from.file, err)
	}
	doc, err := parse(from.file, text)
	if err != nil {
		return s.unreadable(from.file, err)
	}
	r := reading{Set: s, source: from}
	if err := r.take(doc, nil); err != nil {
		return s.unreadable(from.file, err)
	}
	s.leave(from.file, r.left)
	if profiles := s.row.Preferences.Profiles; profiles.Key != "" {
		name, _ := doc[profiles.Key].(string)
		if s.own.profile != "" {
			name = s.own.profile
		}
		if err := r.take(within(doc, []string{profiles.Table, name}), nil); err != nil {
			return s.unreadable(from.file, err)
		}
	}
	return nil
}

// left is what stays behind of one file.
type left struct {
	// all are names, and never values. forbidding are those of them that deny something, or ask first.
	all, forbidding []string
}

func (l *left) add(name string, forbids bool) {
	if l.all = append(l.all, name); forbids {
		l.forbidding = append(l.forbidding, name)
	}
}

func (s *Set) leave(file string, l left) {
	if len(l.all) > 0 {
		s.stays = append(s.stays, "keeps here, of "+s.show(file)+": "+list(l.all))
	}
	if len(l.forbidding) > 0 {
		s.Warnings = append(s.Warnings, "--setup cannot bring these rules of "+s.show(file)+", so they do not hold there: "+list(l.forbidding))
	}
}

// add lets a later value beat an earlier one, but adds up what is forbidden.
func (s *Set) add(next setting) {
	i := slices.IndexFunc(s.settings, func(old setting) bool { return slices.Equal(old.names, next.names) })
	if i < 0 {
		s.settings = append(s.settings, next)
		return
	}
	if next.forbids() {
		old, _ := texts(s.settings[i].value)
		added, _ := texts(next.value)
		next.value = union(old, added)
		// An exception cancels only the rules before it. One in the checkout, which a pull may have brought, must cancel none of the user's.
		if slices.ContainsFunc(added, isException) {
			next.value = union(added, old)
		}
	}
	s.settings[i] = next
}

// dropOverruled takes out what the user's own arguments decide, and what cannot be passed.
func (s *Set) dropOverruled() {
	slices.SortFunc(s.settings, func(a, b setting) int { return slices.Compare(a.names, b.names) })
	var overruled, incomplete []string
	s.settings = slices.DeleteFunc(slices.Clone(s.settings), func(one setting) bool {
		_, complete := s.words(one)
		switch {
		case s.own.isSubcommand || s.own.overrules(one):
			overruled = append(overruled, one.key())
		case !complete:
			incomplete = append(incomplete, one.key())
		default:
			return false
		}
		return true
	})
	if len(overruled) > 0 {
		s.stays = append(s.stays, "lets your arguments overrule "+list(overruled))
	}
	if len(incomplete) > 0 {
		s.stays = append(s.stays, "keeps here, for want of a key that goes with it: "+list(incomplete))
	}
}

// Describe names the keys that go, and those that stay. It shows no value.
func (s *Set) Describe() []string {
	var keys []string
	for _, one := range s.settings {
		keys = append(keys, one.key())
	}
	var lines []string
	if len(keys) > 0 {
		lines = []string{"brings, for this launch: " + list(keys)}
	}
	return slices.Concat(lines, s.stays, s.Warnings)
}

// show spells a file for the user.
func (s *Set) show(file string) string {
	if rest, ok := strings.CutPrefix(file, s.machine.Home()+"/"); ok {
		file = "~/" + rest
	}
	return list([]string{file})
}

func list(names []string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return '?'
		}
		return r
	}, strings.Join(names, ", "))
}
