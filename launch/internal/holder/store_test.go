package holder

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"aid/sshhop"
)

// fileHolder is a holder that runs nothing. Its session lives for as long as the
// file NAME.clients is in its folder, and showing it runs the file "show".
type fileHolder struct {
	Holder
	name  string
	store *Store
}

func (h fileHolder) Name() string { return h.name }

func (h fileHolder) Script() string {
	return strings.ReplaceAll("H_clients() { cat H.clients 2>/dev/null; }\nH_look() { say_attached; }\nH_show() { . ./show; }\n", "H", h.name)
}

func (h fileHolder) Collect(ctx context.Context, s Session) (Outcome, error) {
	return h.store.Collect(ctx, s)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newStore returns a store in a scratch folder on this machine, and two holders.
func newStore(t *testing.T) (*Store, Set) {
	home := t.TempDir()
	hop, err := sshhop.New(t.Context(), sshhop.Destination{Local: true}, sshhop.Options{Environ: []string{"PATH=/usr/bin:/bin", "HOME=" + home}})
	check(t, err)
	t.Cleanup(hop.Close)
	store := &Store{Hop: hop, root: home}
	return store, Set{fileHolder{name: "first", store: store}, fileHolder{name: "second", store: store}}
}

// put makes the folder of a session, with the given files beside its record.
func put(t *testing.T, store *Store, record Record, files map[string]string) {
	t.Helper()
	dir := filepath.Join(store.root, record.ID)
	line, err := record.Line()
	check(t, errors.Join(err, os.Mkdir(dir, 0o700), os.Symlink(record.ID, filepath.Join(store.root, "name."+record.Name))))
	check(t, os.WriteFile(filepath.Join(dir, "record"), []byte(line+"\n"), 0o600))
	for name, text := range files {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
}

func TestOneListingServesEveryHolder(t *testing.T) {
	store, holders := newStore(t)
	type found struct {
		name     string
		state    State
		status   int
		attached bool
	}
	var want []found
	for _, c := range []struct {
		holder, dir string
		files       map[string]string
		want        found
	}{
		{"", "/", map[string]string{"first.clients": "0\n"}, found{"a", Running, 0, false}},
		{"second", "/", map[string]string{"second.clients": "2\n"}, found{"b", Running, 0, true}},
		{"second", "/", map[string]string{"first.clients": "1\n"}, found{"c", Lost, 0, false}},
		{"second", "/", map[string]string{"status": "3\n"}, found{"d", Ended, 3, false}},
		{"third", "/", nil, found{"e", Unknown, 0, false}},
		{"", "/\"holder\":\"second\"\nstatus 1", map[string]string{"first.clients": "0\n"}, found{"f", Running, 0, false}},
		{"", "/", map[string]string{"record": "{"}, found{"g", Unknown, 0, false}},
	} {
		put(t, store, Record{ID: "id" + c.want.name, Name: c.want.name, Holder: c.holder, Dir: c.dir}, c.files)
		want = append(want, c.want)
	}
	sessions, err := store.List(t.Context(), holders)
	check(t, err)
	var got []found
	for _, s := range sessions {
		got = append(got, found{s.Name, s.State, s.Status, s.Attached})
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// Each holder answers only once all have been asked.
func TestHoldersAreAskedAtOnce(t *testing.T) {
	store, _ := newStore(t)
	names := []string{"a", "b", "c", "d"}
	for _, name := range names {
		put(t, store, Record{ID: "id" + name, Name: name}, nil)
	}
	sessions, err := store.List(t.Context(), Set{scriptedHolder{script: `touch asked
		for id in a b c d; do until [ -e ../id$id/asked ]; do sleep 0.01; done; done
		echo 1`}})
	check(t, err)
	if len(sessions) != len(names) || slices.ContainsFunc(sessions, func(s Session) bool { return !s.Attached }) {
		t.Errorf("got %+v, want an answer from each of %v", sessions, names)
	}
}

func TestListingThatIsCutShortFails(t *testing.T) {
	store, _ := newStore(t)
	put(t, store, Record{ID: "id1", Name: "one"}, nil)
	put(t, store, Record{ID: "id2", Name: "two"}, nil)
	if sessions, err := store.List(t.Context(), Set{scriptedHolder{script: "exit 0"}}); err == nil {
		t.Errorf("got %+v, and no error", sessions)
	}
}

// scriptedHolder runs a script when it is asked how many are attached.
type scriptedHolder struct {
	Holder
	script string
}

func (scriptedHolder) Name() string { return "scripted" }

func (h scriptedHolder) Script() string { return "scripted_clients() {\n" + h.script + "\n}\n" }

// The sessions lack the link to their directory at first, as those of an earlier dl do.
func TestSurveyFindsTheBranchInAnyDirectory(t *testing.T) {
	store, holders := newStore(t)
	names := []string{"plain", `a "quote"`, `back\slash`, "line\nstatus 1"}
	for i, name := range names {
		top := filepath.Join(t.TempDir(), name)
		check(t, errors.Join(os.MkdirAll(top+"/.git", 0o700), os.Mkdir(top+"/below", 0o700)))
		check(t, os.WriteFile(top+"/.git/HEAD", []byte("ref: refs/heads/main\n"), 0o600))
		id := strconv.Itoa(i)
		put(t, store, Record{ID: id, Name: id, Dir: top + "/below"}, map[string]string{"first.clients": "0\n"})
	}
	sessions, err := store.Survey(t.Context(), holders, "")
	check(t, err)
	if len(sessions) != len(names) {
		t.Fatalf("got %+v, want %d sessions", sessions, len(names))
	}
	for _, s := range sessions {
		if s.State != Running || s.Checkout.Branch != "main" || s.lacksDirLink {
			t.Errorf("got %+v, want it linked and running on main", s)
		}
	}
}

// The release deletes a session of format 1 if it finds no holder of its own kind there.
func TestRecordThatNamesItsHolderHasANewerFormat(t *testing.T) {
	for name, want := range map[string]string{"": `{"format":1,"id":"x",`, "second": `{"format":2,"holder":"second","id":"x",`} {
		if line, err := (&Record{ID: "x", Holder: name}).Line(); err != nil || !strings.HasPrefix(line, want) {
			t.Errorf("got %s (%v), want it to begin %s", line, err, want)
		}
	}
}

func TestAttachOutcomes(t *testing.T) {
	for _, c := range []struct {
		name, owner, show string
		returning         bool
		want              Outcome
	}{
		{"the client quits", "earlier", "false", false, Outcome{Reason: Interrupted}},
		{"the command ends", "earlier", "printf bye >output; echo 12 >status; rm first.clients", false, Outcome{Exited, 12, []byte("bye")}},
		{"another attaches", "earlier", "echo other >owner", false, Outcome{Reason: TakenOver}},
		{"dl end", "earlier", "rm ../name.job first.clients", false, Outcome{Reason: Removed}},
		{"the holder dies", "earlier", "rm first.clients", false, Outcome{Reason: Died}},
		{"a first attach takes over", "other", ":", false, Outcome{Reason: Interrupted}},
		{"a return yields", "other", "echo 1 >status", true, Outcome{Reason: TakenOver}},
		{"a return attaches", "earlier", "echo 1 >status", true, Outcome{Reason: Exited, Status: 1}},
	} {
		t.Run(c.name, func(t *testing.T) {
			store, holders := newStore(t)
			s := Session{Record: Record{ID: "id", Name: "job"}, Owner: "earlier"}
			put(t, store, s.Record, map[string]string{"first.clients": "0\n", "owner": c.owner + "\n", "show": c.show + "\n"})
			cmd := store.AttachCommand(holders[0], Attachment{Session: s, Token: "mine"}, c.returning, "")
			got, err := store.Attach(t.Context(), cmd, sshhop.Streams{}, func(ctx context.Context) (Outcome, error) { return store.Collect(ctx, s) })
			if err != nil || got.Reason != c.want.Reason || got.Status != c.want.Status || !slices.Equal(got.Output, c.want.Output) {
				t.Errorf("got %+v (%v), want %+v", got, err, c.want)
			}
		})
	}
}
