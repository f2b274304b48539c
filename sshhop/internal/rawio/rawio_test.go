package rawio

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"syscall"
	"testing"
)

func pipe(t *testing.T) (r, w *os.File) {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = r.Close(), w.Close() })
	return r, w
}

// This is far more than a pipe holds, and the reads are small, so both sides have to wait.
func TestEveryByteArrivesInOrder(t *testing.T) {
	r, w := pipe(t)
	sent := make([]byte, 1<<20)
	_, _ = rand.Read(sent)
	go func() {
		defer w.Close()
		to, sizes := Wrap(w), []int{1, 0, bulk - 1, 100, bulk - 1, bulk}
		for i, rest := 0, sent; len(rest) > 0; i++ {
			size := min(sizes[i%len(sizes)], len(rest))
			if n, err := to.Write(rest[:size]); n != size || err != nil {
				t.Errorf("wrote %d of %d bytes: %v", n, size, err)
				return
			}
			rest = rest[size:]
		}
	}()
	var got bytes.Buffer
	if _, err := io.CopyBuffer(struct{ io.Writer }{&got}, Wrap(r), make([]byte, 64)); err != nil || !bytes.Equal(got.Bytes(), sent) {
		t.Errorf("read %d bytes that differ from those sent, and %v", got.Len(), err)
	}
}

func TestCloseCallsOffARead(t *testing.T) {
	r, _ := pipe(t)
	from := Wrap(r)
	go r.Close()
	if n, err := from.Read(make([]byte, 1)); n != 0 || err == nil || errors.Is(err, io.EOF) {
		t.Errorf("read %d bytes, and %v", n, err)
	}
}

func TestWriteWithNoReaderFails(t *testing.T) {
	r, w := pipe(t)
	_ = r.Close()
	if n, err := Wrap(w).Write([]byte("x")); n != 0 || !errors.Is(err, syscall.EPIPE) {
		t.Errorf("wrote %d bytes, and %v", n, err)
	}
}
