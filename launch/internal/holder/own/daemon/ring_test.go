package daemon

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"
)

func TestRingGivesTheOutputFromEveryOffsetThatItKeeps(t *testing.T) {
	const size = 64
	random, r := rand.New(rand.NewPCG(13, 3)), newRing(size)
	var all []byte
	for range 2000 {
		piece := make([]byte, random.IntN(2*size))
		for i := range piece {
			piece[i] = byte(random.Uint32())
		}
		r.write(piece)
		all = append(all, piece...)
		offset := len(all) + 2 - random.IntN(size+5)
		rd := r.open(int64(offset))
		if kept := max(len(all)-size, 0) <= offset && offset <= len(all); kept != (rd != nil) {
			t.Fatalf("offset %d of %d: kept is %v, want %v", offset, len(all), rd != nil, kept)
		}
		if rd == nil {
			continue
		}
		got := make([]byte, len(all)-offset)
		if _, err := io.ReadFull(rd, got); err != nil || !bytes.Equal(got, all[offset:]) {
			t.Fatalf("offset %d of %d: got %x, %v, want %x", offset, len(all), got, err, all[offset:])
		}
		rd.close()
	}
}

// flood writes four times what the ring keeps, closes it, and returns how long that took.
func flood(r *ring) time.Duration {
	began := time.Now()
	for range 4 * len(r.buf) / 1024 {
		r.write(make([]byte, 1024))
	}
	r.close()
	return time.Since(began)
}

func TestASlowTerminalLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRing(2 * maxLag)
		rd, total := r.open(0), 0
		go flood(r)
		for buf := make([]byte, 4096); ; time.Sleep(stalledAfter / 2) {
			n, err := rd.Read(buf)
			total += n
			if err != nil {
				if !errors.Is(err, io.EOF) || total != 8*maxLag {
					t.Errorf("got %d bytes and then %v, want %d", total, err, 8*maxLag)
				}
				return
			}
		}
	})
}

func TestATerminalThatStopsReadingHoldsUpTheCommandOnlyOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRing(2 * maxLag)
		rd := r.open(0)
		if took := flood(r); took != stalledAfter {
			t.Errorf("the command waited %v, want %v", took, stalledAfter)
		}
		if _, err := rd.Read(make([]byte, 1)); !errors.Is(err, errDetached) {
			t.Errorf("reading what has been overwritten gives %v", err)
		}
	})
}

func TestANewReaderEndsTheOldOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, result := newRing(8), make(chan error)
		old := r.open(0)
		go func() {
			_, err := old.Read(make([]byte, 1))
			result <- err
		}()
		synctest.Wait()
		r.open(0)
		err := <-result
		old.close()
		if !errors.Is(err, errDetached) || !r.attached() {
			t.Errorf("the old reader got %v, and attached is %v", err, r.attached())
		}
	})
}

func TestAQueryIsWithdrawnOnlyIfNoTerminalGetsIt(t *testing.T) {
	r := newRing(16)
	r.write([]byte("aQbQc"))
	rd := r.open(0)
	_, _ = rd.Read(make([]byte, 2))
	whileAttached := r.withdraw(3, 4)
	rd.close()
	if delivered, unseen := r.withdraw(1, 2), r.withdraw(3, 4); whileAttached || delivered || !unseen {
		t.Errorf("withdrawn while attached: %v, once delivered: %v, unseen: %v", whileAttached, delivered, unseen)
	}
	r.close()
	if got, _ := io.ReadAll(r.open(0)); string(got) != "aQb\x00c" {
		t.Errorf("got %q", got)
	}
}
