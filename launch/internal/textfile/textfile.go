// Package textfile reads a file as editors and PowerShell really save it.
package textfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf16"
)

const maxSize = 1 << 20

// Read returns the text of a file of at most 1 MiB, as decode gives it. Its
// errors do not repeat the path.
func Read(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", Cause(err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxSize+1))
	if err != nil {
		return "", Cause(err)
	}
	if len(data) > maxSize {
		return "", errors.New("it is over the limit of 1 MiB")
	}
	return decode(data)
}

// Cause strips the operation and the path from a file system error.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// decode turns UTF-8 or UTF-16, with any line ends, into UTF-8 with LF and no
// byte order mark.
func decode(data []byte) (string, error) {
	text := string(data)
	if order := utf16Order(data); order != nil {
		units := make([]uint16, len(data)/2)
		if len(data)%2 != 0 {
			return "", errors.New("it starts as UTF-16 but does not end so")
		}
		for i := range units {
			units[i] = order.Uint16(data[2*i:])
		}
		text = string(utf16.Decode(units))
	}
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	return text, nil
}

// utf16Order knows UTF-16 by its mark, or by the zero half of a first ASCII
// character. It returns nil for anything else.
func utf16Order(data []byte) binary.ByteOrder {
	switch {
	case len(data) < 2:
		return nil
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}), data[0] != 0 && data[1] == 0:
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}), data[0] == 0 && data[1] != 0:
		return binary.BigEndian
	}
	return nil
}
