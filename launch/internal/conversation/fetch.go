package conversation

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"aid/agents"
	"aid/launch/internal/remote"
	"aid/sshhop/child"
	"aid/sshhop/environ"
)

// Fetched is what has come back for one agent and one directory.
type Fetched struct {
	Agent agents.Agent
	// Dir is the directory here.
	Dir string
	// ID is the conversation that is now the latest of that directory, or "" if that has not changed.
	ID string
	// Parted means that it had gone on here too. That side is kept, under its own id.
	Parted bool
	// Open means that the agent has this machine's side of it open. That will be the latest again when it ends.
	Open bool
	// Unregistered means that the agent could not be told of it, so that it must be resumed by its ID.
	Unregistered bool
	// Err says why all or a part of the conversations stayed there.
	Err error
}

// Fetch brings back the conversations of the directory there and of its subdirectories, for all
// agents at once. Each directory that has any takes one round trip, or two if anything is new.
// The result has only the entries for which there is something to tell.
func (p Pair) Fetch(ctx context.Context, table agents.Table) []Fetched {
	var rows []agents.Agent
	for _, row := range table {
		sameFiles := func(other agents.Agent) bool {
			return slices.Equal(other.Folder, row.Folder) && other.Conversations.Folder == row.Conversations.Folder
		}
		if layoutOf(row) != nil && !slices.ContainsFunc(rows, sameFiles) {
			rows = append(rows, row)
		}
	}
	results := make([][]Fetched, len(rows))
	var all sync.WaitGroup
	for i, row := range rows {
		all.Go(func() { results[i] = p.fetchTree(ctx, row) })
	}
	all.Wait()
	return slices.DeleteFunc(slices.Concat(results...), func(f Fetched) bool { return f.ID == "" && f.Err == nil })
}

// fetchTree fetches one agent's conversations for the directory, and then for each subdirectory that both sides have.
func (p Pair) fetchTree(ctx context.Context, row agents.Agent) []Fetched {
	top, below := p.fetchDirectory(ctx, row, query{below: true})
	results := []Fetched{top}
	for _, sub := range below {
		pair := p
		pair.Machine.Dir, pair.There = filepath.Join(top.Dir, sub), path.Join(p.There, sub)
		// A link may have come with the work, and lead to another project of this machine's.
		if resolved, _ := filepath.EvalSymlinks(pair.Machine.Dir); resolved == pair.Machine.Dir {
			result, _ := pair.fetchDirectory(ctx, row, query{})
			results = append(results, result)
		}
	}
	return results
}

// fetchDirectory also returns the subdirectories, if q asks for them.
func (p Pair) fetchDirectory(ctx context.Context, row agents.Agent, q query) (result Fetched, below []string) {
	result.Agent = row
	result.Err = p.withStore(row, func(s store) error {
		var (
			gets     []get
			latest   listed
			tooLarge error
			incoming spool
		)
		wanted := func() bool { return p.wanted == nil || p.wanted() }
		defer incoming.close()
		result.Dir = s.here
		err := p.talk(ctx, s, q, func(d *remote.Stream, there listing) error {
			if !wanted() {
				return nil
			}
			latest, _ = there.latest()
			below = there.below
			if gets, tooLarge = s.planFetch(there); len(gets) == 0 {
				return nil
			}
			if err := incoming.open(s.path); err != nil {
				return err
			}
			return receive(d, gets, &incoming)
		})
		if err != nil || !wanted() {
			return err
		}
		return cmp.Or(p.keepAll(ctx, s, gets, latest.name, &result), tooLarge)
	})
	return result, below
}

// get is a file that this machine lacks, or lacks the end of.
type get struct {
	listed
	// starts are the files here that may be its start, the longest first.
	starts []file
	// base is the one that is, and rest what follows it. Both are set once it has come.
	base file
	rest content
}

// keepAll stores what has come back, and makes the workspace's latest conversation the latest here.
// A file that cannot be stored does not hold up the others.
func (p Pair) keepAll(ctx context.Context, s store, gets []get, latest string, result *Fetched) (failure error) {
	name, grown, open := latest, false, s.openHere()
	for _, g := range gets {
		stored, err := s.keep(g, open)
		failure = cmp.Or(failure, err)
		if g.name == latest && stored != "" {
			mine, err := s.read(g.name)
			name, grown = stored, true
			result.Parted = g.base.name == "" && err == nil && s.owns(mine) && !g.rest.hasPrefix(s.messages(mine.data))
			result.Open = slices.ContainsFunc(s.relatives(g.name), func(f file) bool { return slices.Contains(open, s.id(f.name)) })
		}
	}
	if name == "" {
		return failure
	}
	name, err := s.adopt(s, name, grown)
	if name != "" && err == nil {
		result.ID = s.id(name)
		result.Unregistered = p.register(ctx, s.row, result.ID) != nil
	}
	return cmp.Or(failure, err)
}

// planFetch chooses the files to ask for. The error says that some are past the limit.
func (s store) planFetch(there listing) (gets []get, left error) {
	room := maxBytes
	for _, l := range there.files {
		if l.foreign || l.size == 0 {
			continue
		}
		g, relatives := get{listed: l}, s.relatives(l.name)
		if slices.ContainsFunc(relatives, func(f file) bool { return l.messagesSum.starts(f.data) }) {
			continue
		}
		if l.size > room {
			left = fmt.Errorf("%s would take it past %d MiB at once", l.name, maxBytes>>20)
			continue
		}
		g.starts = slices.DeleteFunc(relatives, func(f file) bool { return f.data.size() == 0 || f.data.size() >= l.size })
		slices.SortFunc(g.starts, func(a, b file) int { return b.data.size() - a.data.size() })
		gets, room = append(gets, g), room-l.size
	}
	return gets, left
}

// spool holds what has come until it has been checked. It is a file with no name, so nothing is left if dl is killed.
type spool struct {
	file *os.File
	size int
}

// open makes the file in dir, since the system's temporary folder may be kept in memory.
func (s *spool) open(dir string) (err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if s.file, err = os.CreateTemp(dir, ".dl-incoming"); err != nil {
		return err
	}
	return os.Remove(s.file.Name())
}

func (s *spool) add(r io.Reader, size int) (content, error) {
	added := content{{s.file, s.size, size}}
	s.size += size
	_, err := io.CopyN(s.file, r, int64(size))
	return added, err
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close()
	}
}

// receive asks for the files, and checks each against its listing.
func receive(d *remote.Stream, gets []get, incoming *spool) error {
	request := bytes.NewBufferString("get\n")
	for _, g := range gets {
		fmt.Fprint(request, g.name, " ", g.size)
		for _, start := range g.starts {
			fmt.Fprintf(request, " %d:%s", start.data.size(), start.data.sum())
		}
		request.WriteByte('\n')
	}
	d.Finish(request)
	for i := range gets {
		g := &gets[i]
		offset, err := d.Line()
		if err != nil {
			return err
		}
		// Several may have that length, and the checksum of the whole tells which it is.
		starts := slices.DeleteFunc(append(g.starts, file{}), func(f file) bool { return strconv.Itoa(f.data.size()) != offset })
		if len(starts) == 0 {
			return errors.New("the workspace's answer makes no sense")
		}
		if g.rest, err = incoming.add(d, g.size-starts[0].data.size()); err != nil {
			return err
		}
		whole := slices.IndexFunc(starts, func(f file) bool { return slices.Concat(f.data, g.rest).sum() == g.sum })
		if whole < 0 {
			return fmt.Errorf("%s changed as it was read", g.name)
		}
		g.base, g.rest = starts[whole], wholeLines(g.name, g.rest)
	}
	return nil
}

// keep stores a file that has come back, and returns its name here. That is "" if it had nothing to add.
// open are the ids of the conversations that must not be added to.
func (s store) keep(g get, open []string) (string, error) {
	if g.rest.size() == 0 {
		return "", nil
	}
	whole := slices.Concat(g.base.data, g.rest)
	if !s.accepts(s, whole) {
		return "", fmt.Errorf("%s is not a conversation of that directory", g.name)
	}
	name := cmp.Or(g.base.name, g.name)
	err := errParted
	if old, _ := s.read(name); s.owns(old) && !slices.Contains(open, s.id(name)) {
		err = s.extend(name, g.base.data.size(), slices.Concat(g.rest, s.labelFor(name, whole, s.here)))
	}
	if errors.Is(err, errParted) {
		if name = s.rename(g.name, slices.Concat(whole, s.labelFor(g.name, whole, s.here))); name == "" {
			return "", parted(g.name)
		}
		// The name follows from the content, so a file that has it is this one.
		if err = s.extend(name, 0, slices.Concat(whole, s.labelFor(name, whole, s.here))); errors.Is(err, errParted) {
			return "", nil
		}
	}
	if err != nil {
		return "", err
	}
	// Agents take the file that was changed last for the latest conversation.
	modified := time.Now().Add(-g.age - ageSlack)
	return name, os.Chtimes(filepath.Join(s.path, name), modified, modified)
}

var errParted = errors.New("the file has gone on differently")

// extend adds data to a file that has offset bytes and perhaps its label, which data replaces. With 0 the file
// need not exist. If an earlier pull was killed as it wrote, this one adds the rest.
// It cannot write outside the store.
func (s store) extend(name string, offset int, data content) error {
	if err := os.MkdirAll(s.path, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(s.path)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	f, err := root.OpenFile(name, os.O_RDWR|os.O_APPEND|os.O_CREATE|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return err
	}
	defer f.Close()
	_ = syscall.Flock(int(f.Fd()), syscall.LOCK_EX) // against another dl, where the file system can
	info, err := f.Stat()
	if err != nil || info.Size() < int64(offset) {
		return cmp.Or(err, errParted)
	}
	written, label := content{{f, offset, int(info.Size()) - offset}}, s.label(name, s.here)
	if label != nil && written.size() == label.size() && written.hasPrefix(label) {
		if err := f.Truncate(int64(offset)); err != nil {
			return err
		}
		written = nil
	}
	if !data.hasPrefix(written) {
		return errParted
	}
	if _, err = io.Copy(f, data.after(written.size()).reader()); err != nil {
		_ = f.Truncate(int64(offset + written.size()))
	}
	return err
}

const registerTimeout = 30 * time.Second

// register tells this machine's agent of a conversation. It runs in the home directory,
// where no settings apply that came with the repository. An interrupt does not stop it,
// since that could leave the conversation archived.
func (p Pair) register(ctx context.Context, row agents.Agent, id string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), registerTimeout)
	defer cancel()
	for _, argv := range row.Registering(id) {
		cmd := &exec.Cmd{Path: environ.LookPath(p.Machine.Environ, argv[0]), Args: argv, Env: p.Machine.Environ, Dir: p.Machine.Home()}
		running, err := child.Start(cmd, true)
		if err == nil {
			err = running.Wait(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
