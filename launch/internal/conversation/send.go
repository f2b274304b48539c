package conversation

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"aid/agents"
	"aid/launch/internal/remote"
)

// Outcome is what Send has found or done.
type Outcome int

// The outcomes.
const (
	// Unsupported means that the agent's conversations cannot be moved.
	Unsupported Outcome = iota
	// NoneHere means that this directory has no conversation.
	NoneHere
	// AlreadyThere means that the workspace has all of the latest one.
	AlreadyThere
	// NewerThere means that both sides have gone on, and the workspace did so last. Nothing was sent.
	NewerThere
	// Sent means that the latest conversation is now there.
	Sent
	// SentBeside is Sent where the workspace had gone on too. Its own is kept.
	SentBeside
)

// Sending is the result of Send.
type Sending struct {
	Outcome Outcome
	// ID is the conversation to continue there, for [agents.Agent.Resuming]. It is empty if the agent must choose.
	ID string
}

// ageSlack covers the workspace's ages, which are in whole seconds.
const ageSlack = time.Second

// Send sends the latest conversation of the directory here, unless the workspace has it
// or a newer one. It takes one round trip, two if it sends, and none if there is no conversation.
func (p Pair) Send(ctx context.Context, row agents.Agent) (result Sending, err error) {
	if layoutOf(row) == nil {
		return Sending{Outcome: Unsupported}, nil
	}
	err = p.withStore(row, func(s store) error {
		out, err := s.latest(s)
		if out == nil || err != nil {
			result.Outcome = NoneHere
			return err
		}
		age, names := time.Since(out.modified), []string{out.main.name}
		for _, f := range slices.Concat(out.bases, out.sides) {
			names = append(names, f.name)
		}
		q := query{startSize: s.messages(out.main.data).size(), others: names}
		return p.talk(ctx, s, q, func(d *remote.Stream, there listing) error {
			var puts []put
			if result, puts, err = s.planSend(out, age, there); len(puts) > 0 && err == nil {
				d.Finish(encode(puts))
				_, err = io.Copy(io.Discard, d)
			}
			return err
		})
	})
	return result, err
}

// put stores a file there, in place of one that is its start.
type put struct {
	file
	// old has no name if there is no such file.
	old listed
	// kept is how many of its bytes stay: all but its label.
	kept int
}

func (s store) planSend(out *outgoing, age time.Duration, there listing) (Sending, []put, error) {
	latest, hasLatest := there.latest()
	goneOn := func() bool { return hasLatest && !latest.bare && !s.knows(latest) }
	switch whole, has := s.copyThere(there, out); {
	case hasLatest && has && s.family(latest.name, whole.name) && !goneOn():
		// An earlier copy may have been touched since, as its agent ended.
		return Sending{AlreadyThere, s.id(whole.name)}, nil, nil
	case hasLatest && has:
		return Sending{AlreadyThere, s.id(latest.name)}, nil, nil
	case latest.age+ageSlack < age && goneOn():
		return Sending{NewerThere, s.id(latest.name)}, nil, nil
	}

	var puts []put
	for i, f := range slices.Concat(out.bases, out.sides) {
		switch old := there.find(f.name); {
		case old.name == "" || old.size < f.data.size() && old.sum.starts(f.data):
			puts = append(puts, put{f, old, old.size})
		case i < len(out.bases) && old.size <= f.data.size() && !old.sum.starts(f.data):
			return Sending{}, nil, parted(f.name)
		}
	}
	main, err := s.placeMain(out.main, there)
	puts = append(puts, main) // last, so that it is never there without the others
	size := 0
	for _, p := range puts {
		size += p.data.size() - p.kept
	}
	if size > maxBytes {
		return Sending{}, nil, errTooLarge
	}
	if goneOn() {
		return Sending{SentBeside, s.id(main.name)}, puts, err
	}
	return Sending{Sent, s.id(main.name)}, puts, err
}

// copyThere returns the latest file of the workspace's that has every message of a conversation.
func (s store) copyThere(there listing, out *outgoing) (listed, bool) {
	sum := s.messages(out.main.data).sum()
	return there.first(func(l listed) bool {
		return !l.foreign && s.family(out.main.name, l.name) && (out.byName || l.startSum == sum)
	})
}

// placeMain chooses the file there that a conversation extends, or else a free name for it.
func (s store) placeMain(main file, there listing) (put, error) {
	best := put{file: main}
	for _, l := range there.files {
		if l.foreign || !s.family(main.name, l.name) || slices.Contains(there.open, s.id(l.name)) {
			continue
		}
		if kept, ok := s.startOf(main, l); ok && kept >= best.kept {
			best.name, best.old, best.kept = l.name, l, kept
		}
	}
	if best.old.name == "" && there.find(main.name).name != "" {
		if best.name = s.rename(main.name, main.data); best.name == "" {
			return best, parted(main.name)
		}
	}
	best.data = slices.Concat(main.data, s.labelFor(best.name, main.data, s.there))
	return best, nil
}

// startOf reports whether a file there, less its label, is the start of f, and how long that start is.
func (s store) startOf(f file, l listed) (size int, ok bool) {
	if l.sum.starts(f.data) {
		return l.size, true
	}
	label := s.label(l.name, s.there)
	size = l.size - label.size()
	return size, label != nil && slices.Concat(f.data.slice(0, size), label).sum() == l.sum
}

func parted(name string) error {
	return fmt.Errorf("%s has gone on differently on the two sides, and both stay as they are", name)
}

// encode spells puts as files.sh reads them.
func encode(puts []put) io.Reader {
	plan := bytes.NewBufferString("put\n")
	parts := []io.Reader{plan}
	for _, p := range puts {
		before, rest := "none", p.data.after(p.kept)
		if p.old.name != "" {
			before = string(p.old.sum)
		}
		fmt.Fprintln(plan, p.name, before, p.kept, rest.size(), p.data.sum())
		parts = append(parts, rest.reader())
	}
	plan.WriteByte('\n')
	return io.MultiReader(parts...)
}
