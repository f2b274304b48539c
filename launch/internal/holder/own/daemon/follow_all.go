package daemon

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	namePrefix = "name."
	// rootPrefix begins the name of a link to another root.
	rootPrefix = "root.v1."
)

// link is a session's name in a root, and the folder that it leads to.
type link struct {
	name   string
	folder followed
}

func (l link) id() string { return filepath.Base(string(l.folder)) }

// feeder is the command follow. One goroutine runs it, and each session has another that listens to its holder.
type feeder struct {
	roots []string
	// sessions are those that are followed, by id.
	sessions map[string]*listener
	said     chan said
	// files is nil if the system has no watch to spare.
	files *fsnotify.Watcher
	// unheard counts the sessions that were there at the start, and that nothing has been printed of.
	unheard int
	out     io.Writer
	err     error // the first of out's
}

type listener struct {
	link
	stop           context.CancelFunc
	atStart, heard bool
	// text is that of the latest answer.
	text string
}

// said is the lines that describe a session's holder.
type said struct {
	from *listener
	text string
	// ifSilent means that they count only if the holder has said nothing yet.
	ifSilent bool
}

// followAll prints what package wire describes, until its input ends or the roots are no longer the same.
func followAll(roots []string) error {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}()
	f := &feeder{roots: roots, sessions: map[string]*listener{}, said: make(chan said), out: os.Stdout}
	events, lost, sweep := f.watchRoots()
	others := f.otherRoots()
	f.scan(ctx, true)
	partial := time.After(slowAnswer)
	for whole := false; f.err == nil; {
		if f.unheard == 0 && !whole {
			f.print("whole\nover\n")
			whole, partial = true, nil
		}
		select {
		case <-ctx.Done():
			return nil
		case <-partial:
			f.print("partial\nover\n")
		case s := <-f.said:
			f.relay(s)
		case event := <-events:
			switch name := filepath.Base(event.Name); {
			case strings.HasPrefix(name, namePrefix):
				f.scan(ctx, false)
			case name == notifyFile && event.Has(fsnotify.Write):
				if l := f.sessions[filepath.Base(filepath.Dir(event.Name))]; l != nil && l.heard {
					f.relay(said{from: l, text: l.text})
				}
			case strings.HasPrefix(name, rootPrefix), event.Has(fsnotify.Remove|fsnotify.Rename) && !f.hasRoots():
				return nil
			}
		case <-lost:
			f.scan(ctx, false)
		case <-sweep:
			if !f.hasRoots() || f.otherRoots() != others {
				return nil
			}
			f.scan(ctx, false)
		}
	}
	return f.err
}

// watchRoots has the system report changes to the roots. If it has no watch to spare, sweep ticks instead.
func (f *feeder) watchRoots() (events <-chan fsnotify.Event, lost <-chan error, sweep <-chan time.Time) {
	system, err := fsnotify.NewWatcher()
	for i := 0; err == nil && i < len(f.roots); i++ {
		if err = system.Add(f.roots[i]); err != nil {
			_ = system.Close()
		}
	}
	if err != nil {
		return nil, nil, time.Tick(lookAgainAfter)
	}
	f.files = system
	if runtime.GOOS == "darwin" {
		// With kqueue, fsnotify misses the removal of a link, and every new name that sorts after a dangling one.
		sweep = time.Tick(lookAgainAfter)
	}
	return system.Events, system.Errors, sweep
}

// otherRoots returns the names of the links to other roots, joined.
func (f *feeder) otherRoots() (names string) {
	for _, root := range f.roots {
		entries, _ := os.ReadDir(root) // one that has gone has none
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), rootPrefix) {
				names += "/" + entry.Name()
			}
		}
	}
	return names
}

func (f *feeder) hasRoots() bool {
	for _, root := range f.roots {
		if !followed(root).has(".") {
			return false
		}
	}
	return true
}

// scan reports the sessions that are gone, and starts to follow the new ones.
func (f *feeder) scan(ctx context.Context, atStart bool) {
	links := f.links()
	for id, l := range f.sessions {
		if links[id] != l.link {
			l.stop()
			f.hear(l)
			delete(f.sessions, id)
			f.print("gone " + id + "\nover\n")
		}
	}
	for id, found := range links {
		if f.sessions[id] != nil {
			continue
		}
		ctx, stop := context.WithCancel(ctx)
		f.sessions[id] = &listener{link: found, stop: stop, atStart: atStart}
		go f.listen(ctx, f.sessions[id])
		if atStart {
			f.unheard++
		}
	}
}

// links returns the sessions of the roots, by id.
func (f *feeder) links() map[string]link {
	links := map[string]link{}
	for _, root := range f.roots {
		entries, _ := os.ReadDir(root) // one that has gone has none
		for _, entry := range entries {
			name, isLink := strings.CutPrefix(entry.Name(), namePrefix)
			if !isLink {
				continue
			}
			id, err := os.Readlink(filepath.Join(root, entry.Name()))
			if _, known := links[id]; err == nil && !known && !strings.ContainsAny(id+name, "/ \n") {
				links[id] = link{name, followed(filepath.Join(root, id))}
			}
		}
	}
	return links
}

func (f *feeder) listen(ctx context.Context, l *listener) {
	say := func(text string, ifSilent bool) {
		select {
		case f.said <- said{l, text, ifSilent}:
		case <-ctx.Done():
		}
	}
	if !l.folder.has(buildFile) {
		say("", false) // another kind of holder has it
		return
	}
	frozen := time.AfterFunc(frozenAfter, func() { say(news{}.String(), true) })
	defer frozen.Stop()
	l.folder.follow(ctx, func(n news) { say(n.String(), false) })
	say("clients gone\n", false)
}

func (f *feeder) relay(s said) {
	if l := s.from; f.sessions[l.id()] == l && (!s.ifSilent || !l.heard) {
		f.hear(l)
		l.text = s.text
		if f.files != nil {
			// A notify line fails only after the change that it is run for. Most sessions have no such file.
			_ = f.files.Add(filepath.Join(string(l.folder), notifyFile))
		}
		f.print("answer " + l.id() + "\n" + s.text + "list " + l.id() + " " + l.name + "\n")
	}
}

func (f *feeder) hear(l *listener) {
	if l.atStart && !l.heard {
		f.unheard--
	}
	l.heard = true
}

func (f *feeder) print(text string) {
	if f.err == nil {
		_, f.err = io.WriteString(f.out, text)
	}
}
