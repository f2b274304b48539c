package conversation

import (
	"bytes"
	"io"
	"iter"
	"os"
	"slices"

	"aid/launch/internal/cksum"
)

// content is a run of bytes that is read only when it is needed, a block at a time, so
// that memory does not grow with a conversation. Two are joined with [slices.Concat].
//
// Only reader and ReadAt report a failure to read. To the other methods the content seems
// to end there, so its checksum then matches nothing.
type content []span

// span is a part of a file or of some bytes in memory.
type span struct {
	source     io.ReaderAt
	from, size int
}

const blockSize = 64 << 10

func inMemory(data []byte) content { return content{{bytes.NewReader(data), 0, len(data)}} }

// onDisk is the first size bytes of a file.
func onDisk(path string, size int) content { return content{{diskFile(path), 0, size}} }

// diskFile opens its path for each read, so that a content needs no closing.
type diskFile string

func (path diskFile) ReadAt(p []byte, at int64) (int, error) {
	f, err := os.Open(string(path))
	if err != nil {
		return 0, err
	}
	defer f.Close()
	return f.ReadAt(p, at)
}

func (c content) size() (size int) {
	for _, s := range c {
		size += s.size
	}
	return size
}

// slice is c[from:to], less any part of that range which c does not have.
func (c content) slice(from, to int) (part content) {
	for _, s := range c {
		if start, end := max(from, 0), min(to, s.size); start < end {
			part = append(part, span{s.source, s.from + start, end - start})
		}
		from, to = from-s.size, to-s.size
	}
	return part
}

func (c content) after(from int) content { return c.slice(from, c.size()) }

func (c content) ReadAt(p []byte, at int64) (n int, err error) {
	for _, s := range c.slice(int(at), int(at)+len(p)) {
		read, err := s.source.ReadAt(p[n:n+s.size], int64(s.from))
		if n += read; read < s.size {
			if err == io.EOF {
				err = io.ErrUnexpectedEOF // the file has shrunk
			}
			return n, err
		}
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

func (c content) reader() io.Reader { return io.NewSectionReader(c, 0, int64(c.size())) }

// load reads a content that is known to be small.
func (c content) load() []byte {
	data := make([]byte, c.size())
	n, _ := c.ReadAt(data, 0)
	return data[:n]
}

func (c content) sum() checksum {
	var h cksum.Hash
	_, _ = io.Copy(&h, c.reader())
	return checksum(h.Sum())
}

func (c content) hasPrefix(start content) bool {
	a, b := make([]byte, blockSize), make([]byte, blockSize)
	for at, size := 0, start.size(); at < size; at += blockSize {
		n := min(blockSize, size-at)
		readA, _ := c.ReadAt(a[:n], int64(at))
		readB, _ := start.ReadAt(b[:n], int64(at))
		if readA < n || readB < n || !bytes.Equal(a[:n], b[:n]) {
			return false
		}
	}
	return true
}

// forward gives the offset of each occurrence of text, the first first.
func (c content) forward(text string) iter.Seq[int] {
	return func(yield func(int) bool) {
		block := make([]byte, blockSize+len(text)-1)
		for at := 0; at < c.size(); at += blockSize {
			for _, offset := range c.search(block, at, text) {
				if !yield(offset) {
					return
				}
			}
		}
	}
}

// backward is forward, the last first.
func (c content) backward(text string) iter.Seq[int] {
	return func(yield func(int) bool) {
		block := make([]byte, blockSize+len(text)-1)
		for at := c.size() / blockSize * blockSize; at >= 0; at -= blockSize {
			for _, offset := range slices.Backward(c.search(block, at, text)) {
				if !yield(offset) {
					return
				}
			}
		}
	}
}

// search reads a block, and returns the offsets at which text lies whole in it.
func (c content) search(block []byte, at int, text string) (offsets []int) {
	n, _ := c.ReadAt(block, int64(at))
	for from := 0; ; from++ {
		i := bytes.Index(block[from:n], []byte(text))
		if i < 0 {
			return offsets
		}
		from += i
		offsets = append(offsets, at+from)
	}
}

// last returns the offset of the last occurrence of text, or -1.
func (c content) last(text string) int {
	for at := range c.backward(text) {
		return at
	}
	return -1
}

// lineStart returns the offset of the line that has the byte at this offset.
func (c content) lineStart(at int) int { return c.slice(0, at).last("\n") + 1 }

// lineEnd returns the offset of the line after the one that has the byte at this offset.
func (c content) lineEnd(at int) int {
	for length := range c.after(at).forward("\n") {
		return at + length + 1
	}
	return c.size()
}

// maxRecord bounds a line that is decoded. The longest holds an agent's own instructions.
const maxRecord = 1 << 20

// linesBackward gives the lines that have the text, the last first. It passes over those past maxRecord.
func (c content) linesBackward(text string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		start := c.size()
		for at := range c.backward(text) {
			if at >= start {
				continue
			}
			start = c.lineStart(at)
			if end := c.lineEnd(at); end-start <= maxRecord && !yield(c.slice(start, end).load()) {
				return
			}
		}
	}
}
