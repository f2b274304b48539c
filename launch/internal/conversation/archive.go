package conversation

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"aid/agents"
	"aid/launch/internal/agentpath"
	"aid/launch/internal/cksum"
	"aid/launch/internal/filename"
	"aid/launch/internal/localhost"
	"aid/launch/internal/remote"
	"aid/sshhop/shellword"
)

//go:embed archive.sh
var archiveScript string

// The limits of one Save. They keep a workspace from filling this machine's disk.
const (
	maxArchiveBytes = 2 << 30
	maxArchiveFiles = 50_000
)

// Archive copies to this machine the conversations of a place that is about to be removed.
// Unlike [Pair.Fetch] it needs no directory here, takes any agent's files as they are, and
// puts them where no agent reads them.
type Archive struct {
	Machine localhost.Machine
	// Runner is as for a Pair.
	Runner remote.HopRunner
	// Top is the folder there, free of links, that the conversations are of. With "" they are all of the account's.
	Top string
	// Label names the place, and starts the name of the folder here.
	Label string
}

// Archived is the result of Save. It is the zero value if this machine's agents have everything.
type Archived struct {
	Folder string
	// Agents are the names of those that have files in it.
	Agents []string
}

// stored is a file in which an agent keeps conversations in the workspace.
type stored struct {
	row agents.Agent
	// path is absolute, and name is its path in the archive.
	path, name       string
	sum, messagesSum checksum
}

// Save copies each file that has something which this machine's agents lack. Unless it fails,
// all of them are on disk. It takes one round trip, or two if there is anything to copy.
func (a Archive) Save(ctx context.Context, table agents.Table) (result Archived, err error) {
	err = remote.Talk(ctx, a.Runner, remote.FileScript(a.script(table)), func(d *remote.Stream) error {
		home, err := d.Line()
		if err != nil {
			return err
		}
		lines, err := d.Lines(maxArchiveFiles)
		if err != nil {
			return err
		}
		files, err := parseStored(lines, home, table)
		if files = a.missing(files); err != nil || len(files) == 0 {
			return err
		}
		result.Folder = a.folderFor(files)
		for _, f := range files {
			result.Agents = append(result.Agents, f.row.Name)
		}
		result.Agents = slices.Compact(result.Agents)
		if localhost.IsDir(result.Folder) {
			return nil
		}
		return download(d, files, result.Folder)
	})
	return result, err
}

// script looks at every path that a place may have, since a variable may have been set for only some launches.
func (a Archive) script(table agents.Table) string {
	var lists strings.Builder
	for i, row := range table {
		for _, h := range row.Histories() {
			for _, choice := range h.Location {
				start, rest, _ := strings.Cut(choice, "/")
				if start == "~" {
					start = "$HOME"
				}
				spelt := `"` + start + `"` + shellword.Quote(strings.TrimSuffix("/"+rest, "/"))
				fmt.Fprintf(&lists, "[ -z \"%s\" ] || list %d %s %s\n", start, i, spelt, shellword.Line([]string{string(h.Layout), h.Marker}))
			}
		}
	}
	// On a Mac, claude records the composed form of the path.
	var all strings.Builder
	for _, top := range slices.Compact([]string{a.Top, filename.Composed(a.Top)}) {
		slug := projects{}.folder(top)
		all.WriteString("top=" + shellword.Quote(top) + "\n" +
			"in_top=" + shellword.Quote(eitherField(cwdField(top))) + "\n" +
			"below_top=" + shellword.Quote(eitherField(cwdBelow(top))) + "\n" +
			"slug=" + shellword.Quote(slug[:min(len(slug), maxSlug)]) + "\n" + lists.String())
	}
	return "list_all() {\n" + all.String() + "}\n" + commonScript + archiveScript
}

// parseStored reads the lines of archive.sh. It fails on a damaged one, whose file would be lost.
func parseStored(lines []string, home string, table agents.Table) (files []stored, err error) {
	seen := map[string]bool{}
	for _, line := range lines {
		words := append(strings.SplitN(line, " ", 4), "", "", "")
		f := stored{sum: checksum(words[1]), messagesSum: checksum(words[2]), path: path.Clean(words[3])}
		// The archive mirrors the home, less the dot that would hide an agent's folder.
		f.name = strings.TrimLeft(strings.TrimPrefix(f.path, path.Clean(home)+"/"), "./")
		i, err := strconv.Atoi(words[0])
		if err != nil || i < 0 || i >= len(table) || f.sum.size() < 0 || !path.IsAbs(f.path) || !filepath.IsLocal(f.name) {
			return nil, errors.New("the workspace's answer makes no sense")
		}
		if f.row = table[i]; f.sum.size() > 0 && !seen[f.path] {
			files, seen[f.path] = append(files, f), true
		}
	}
	return files, nil
}

// missing drops each file whose messages are in one that the same agent has on this machine, for any directory.
func (a Archive) missing(files []stored) []stored {
	// The names of one conversation start alike.
	key := func(row agents.Agent, name string) string {
		return fmt.Sprintf("%s %.*s", row.Name, familyLength, path.Base(name))
	}
	mine, indexed := map[string][]content{}, map[string]bool{}
	index := func(row agents.Agent, place string) {
		place, _ = filepath.EvalSymlinks(place)
		_ = filepath.WalkDir(place, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				if info, err := entry.Info(); err == nil {
					mine[key(row, name)] = append(mine[key(row, name)], onDisk(name, int(info.Size())))
				}
			}
			return nil
		})
	}
	return slices.DeleteFunc(files, func(f stored) bool {
		if !indexed[f.row.Name] {
			indexed[f.row.Name] = true
			for _, h := range f.row.Histories() {
				index(f.row, agentpath.Local(a.Machine, h.Location)[0])
			}
		}
		return slices.ContainsFunc(mine[key(f.row, f.path)], f.messagesSum.starts)
	})
}

// folderFor names the folder after its files. So none is ever overwritten, and a removal
// that is tried again does not copy them twice.
func (a Archive) folderFor(files []stored) string {
	var lines []string
	for _, f := range files {
		lines = append(lines, string(f.sum)+" "+f.path)
	}
	slices.Sort(lines)
	sum := sha256.Sum256([]byte(strings.Join(lines, "\n")))
	label := strings.Join(regexp.MustCompile(`[\pL\pN]+`).FindAllString(a.Label, -1), "-")
	return filepath.Join(a.Machine.DataDir(), "conversations.v1", fmt.Sprintf("%.40s-%x", label, sum[:6]))
}

// download makes folder, which appears only once it is complete.
func download(d *remote.Stream, files []stored, folder string) error {
	var request bytes.Buffer
	room := maxArchiveBytes
	for _, f := range files {
		if room -= f.sum.size(); room < 0 {
			return fmt.Errorf("they have more than %d GiB", maxArchiveBytes>>30)
		}
		fmt.Fprintln(&request, f.sum.size(), f.path)
	}
	if err := os.MkdirAll(filepath.Dir(folder), 0o700); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(filepath.Dir(folder), ".incoming")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	d.Finish(&request)
	for _, f := range files {
		if err := f.download(d, filepath.Join(draft, f.name)); err != nil {
			return err
		}
	}
	return os.Rename(draft, folder)
}

func (f stored) download(from io.Reader, to string) error {
	err := os.MkdirAll(filepath.Dir(to), 0o700)
	var out *os.File
	if err == nil {
		out, err = os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	}
	if err != nil {
		return fmt.Errorf("cannot store %q: %w", f.path, errors.Unwrap(err)) // the error's own path is not quoted
	}
	var sum cksum.Hash
	_, err = io.CopyN(io.MultiWriter(out, &sum), from, int64(f.sum.size()))
	if err = cmp.Or(err, out.Sync(), out.Close()); err != nil {
		return fmt.Errorf("cannot store %q: %w", f.path, cmp.Or(errors.Unwrap(err), err))
	}
	if checksum(sum.Sum()) != f.sum {
		return fmt.Errorf("%q changed as it was read", f.path)
	}
	return nil
}
