package transcript

import (
	"bytes"
	"io"
	"iter"
)

const (
	chunkSize = 64 << 10
	// maxLine is far more than a model writes in one reply. A longer line is a tool's output or a picture.
	maxLine = 16 << 20
)

// linesBackward yields the lines of the first size bytes of file, the last first, reading chunk bytes at a time.
// It leaves out a last line that has no line feed yet, and those that are longer than limit.
func linesBackward(file io.ReaderAt, size, chunk, limit int64) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		// end is where the line feed of the next line to yield is.
		end := int64(-1)
		emit := func(start int64) bool {
			if end < 0 || end-start > limit {
				return true
			}
			line := make([]byte, end-start)
			if n, err := file.ReadAt(line, start); n < len(line) {
				yield(nil, err)
				return false
			}
			return yield(line, nil)
		}
		buffer := make([]byte, chunk)
		for offset := size; offset > 0; {
			part := buffer[:min(chunk, offset)]
			offset -= int64(len(part))
			if n, err := file.ReadAt(part, offset); n < len(part) {
				yield(nil, err)
				return
			}
			for i := bytes.LastIndexByte(part, '\n'); i >= 0; i = bytes.LastIndexByte(part[:i], '\n') {
				if !emit(offset + int64(i) + 1) {
					return
				}
				end = offset + int64(i)
			}
		}
		emit(0)
	}
}
