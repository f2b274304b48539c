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
	"aid/launch/internal/cksum"
	"aid/launch/internal/dialog"
	"aid/sshhop/child"
	"aid/sshhop/environ"
)

// Fetched is what has come back for one agent.
type Fetched struct {
	Agent agents.Agent
	// ID is the conversation that is now the latest of the directory here, or "" if that has not changed.
	ID string
	// Parted means that it had gone on here too. That side is kept, under its own id.
	Parted bool
	// Unregistered means that the agent could not be told of it, so that it must be resumed by its ID.
	Unregistered bool
	// Err says why all or a part of the conversations stayed there.
	Err error
}

// Fetch brings back the conversations of the directory there, for all agents at once. It takes one
// round trip, or two if anything is new. The result has only the agents for which there is something to tell.
func (p Pair) Fetch(ctx context.Context, table agents.Table) []Fetched {
	var results []Fetched
	for _, row := range table {
		sameFiles := func(f Fetched) bool {
			return slices.Equal(f.Agent.Folder, row.Folder) && f.Agent.Conversations.Folder == row.Conversations.Folder
		}
		if layoutOf(row) != nil && !slices.ContainsFunc(results, sameFiles) {
			results = append(results, Fetched{Agent: row})
		}
	}
	var all sync.WaitGroup
	for i := range results {
		all.Go(func() {
			f := &results[i]
			f.Err = p.withStore(f.Agent, func(s store) error { return p.fetch(ctx, s, f) })
		})
	}
	all.Wait()
	return slices.DeleteFunc(results, func(f Fetched) bool { return f.ID == "" && f.Err == nil })
}

// get is a file that this machine lacks, or lacks the end of.
type get struct {
	listed
	// starts are the files here that may be its start, the longest first.
	starts []file
	// base is the one that is, and rest what follows it. Both are set once it has come.
	base file
	rest []byte
}

func (p Pair) fetch(ctx context.Context, s store, result *Fetched) error {
	var (
		gets   []get
		latest listed
		left   error
	)
	err := p.talk(ctx, s, 0, nil, func(d dialog.Dialog, there listing) error {
		latest, _ = there.latest()
		if gets, left = s.planFetch(there); len(gets) == 0 {
			return nil
		}
		return receive(d, gets)
	})
	if err != nil {
		return err
	}

	name, grown := latest.name, false
	for _, g := range gets {
		stored, err := s.keep(g)
		left = cmp.Or(err, left)
		if g.name == latest.name && stored != "" {
			name, grown, result.Parted = stored, true, g.base.name == "" && stored != g.name
		}
	}
	if name == "" {
		return left
	}
	if name, err = s.adopt(s, name, grown); name != "" && err == nil {
		result.ID = s.id(name)
		result.Unregistered = p.register(ctx, s.row, result.ID) != nil
	}
	return cmp.Or(left, err)
}

// planFetch chooses the files to ask for. The error says that some are past the limit.
func (s store) planFetch(there listing) (gets []get, left error) {
	room := maxBytes
	for _, l := range there {
		g, relatives := get{listed: l}, s.relatives(l.name)
		if l.size == 0 || slices.ContainsFunc(relatives, func(f file) bool { return l.startOf(f.data) }) {
			continue
		}
		if l.size > room {
			left = fmt.Errorf("%s would take it past %d MiB at once", l.name, maxBytes>>20)
			continue
		}
		g.starts = slices.DeleteFunc(relatives, func(f file) bool { return len(f.data) == 0 || len(f.data) >= l.size })
		slices.SortFunc(g.starts, func(a, b file) int { return len(b.data) - len(a.data) })
		gets, room = append(gets, g), room-l.size
	}
	return gets, left
}

// receive asks for the files, and checks each against its listing.
func receive(d dialog.Dialog, gets []get) error {
	request := bytes.NewBufferString("get\n")
	for _, g := range gets {
		fmt.Fprint(request, g.name, " ", g.size)
		for _, start := range g.starts {
			fmt.Fprintf(request, " %d:%s", len(start.data), cksum.Of(start.data))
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
		starts := slices.DeleteFunc(append(g.starts, file{}), func(f file) bool { return strconv.Itoa(len(f.data)) != offset })
		if len(starts) == 0 {
			return errors.New("the workspace's answer makes no sense")
		}
		g.rest = make([]byte, g.size-len(starts[0].data))
		if _, err := io.ReadFull(d, g.rest); err != nil {
			return err
		}
		whole := slices.IndexFunc(starts, func(f file) bool { return cksum.Of(slices.Concat(f.data, g.rest)) == g.sum })
		if whole < 0 {
			return fmt.Errorf("%s changed as it was read", g.name)
		}
		g.base, g.rest = starts[whole], wholeLines(g.name, g.rest)
	}
	return nil
}

// keep stores a file that has come back, and returns its name here. That is "" if it had nothing to add.
func (s store) keep(g get) (string, error) {
	if len(g.rest) == 0 {
		return "", nil
	}
	whole := slices.Concat(g.base.data, g.rest)
	if !s.accepts(s, whole) {
		return "", fmt.Errorf("%s is not a conversation of that directory", g.name)
	}
	name := cmp.Or(g.base.name, g.name)
	err := s.extend(name, len(g.base.data), g.rest)
	if errors.Is(err, errParted) {
		if name = s.rename(g.name, whole); name == "" {
			return "", parted(g.name)
		}
		// The name follows from the content, so a file that has it is this one.
		if err = s.extend(name, 0, whole); errors.Is(err, errParted) {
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

var errParted = errors.New("the file has another length")

// extend adds data to a file that has offset bytes, which with 0 need not exist. It cannot write outside the store.
func (s store) extend(name string, offset int, data []byte) error {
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
	f, err := root.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return err
	}
	defer f.Close()
	_ = syscall.Flock(int(f.Fd()), syscall.LOCK_EX) // against another dl, where the file system can
	if info, err := f.Stat(); err != nil || info.Size() != int64(offset) {
		return cmp.Or(err, errParted)
	}
	if _, err = f.Write(data); err != nil {
		_ = f.Truncate(int64(offset))
	}
	return err
}

const registerTimeout = 30 * time.Second

// register tells this machine's agent of a conversation. It runs in the home directory,
// where no settings apply that came with the repository.
func (p Pair) register(ctx context.Context, row agents.Agent, id string) error {
	ctx, cancel := context.WithTimeout(ctx, registerTimeout)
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
