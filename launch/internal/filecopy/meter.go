package filecopy

import (
	"fmt"
	"io"
	"time"
)

// meter copies the files' bytes, and shows how far that has got.
type meter struct {
	// ui is nil if nothing is shown.
	ui UI
	// total is 0 if it is not known. The share is then that of the file in hand.
	total, done  int64
	start, shown time.Time
	buffer       []byte
}

// startMeter shows msg until stop is called.
func (c Copier) startMeter(msg string, total int64) (_ *meter, stop func()) {
	m := &meter{total: total, start: time.Now(), buffer: make([]byte, bufferSize)}
	if c.Quiet {
		return m, func() {}
	}
	m.ui = c.UI
	return m, c.UI.Progress(msg)
}

const bufferSize = 256 << 10

// copy copies up to size bytes of the file name, and returns how many there were.
func (m *meter) copy(to io.Writer, from io.Reader, name string, size int64) (copied int64, err error) {
	for copied < size && err == nil {
		var n int
		n, err = from.Read(m.buffer[:min(size-copied, bufferSize)])
		if _, err := to.Write(m.buffer[:n]); err != nil {
			return copied, err
		}
		copied, m.done = copied+int64(n), m.done+int64(n)
		if m.ui != nil && time.Since(m.shown) > 200*time.Millisecond {
			m.shown = time.Now()
			m.ui.Detail(m.line(name, copied, size, m.shown.Sub(m.start)))
		}
	}
	if err == io.EOF {
		err = nil
	}
	return copied, err
}

func (m *meter) line(name string, copied, size int64, elapsed time.Duration) string {
	speed := float64(m.done) / 1e6 / max(elapsed.Seconds(), 0.001)
	if m.total > 0 {
		return fmt.Sprintf("%d%% of %.1f MB, %.1f MB/s, %s", m.done*100/m.total, float64(m.total)/1e6, speed, quote(name))
	}
	return fmt.Sprintf("%.1f MB, %.1f MB/s, %d%% of %s", float64(m.done)/1e6, speed, copied*100/size, quote(name))
}
