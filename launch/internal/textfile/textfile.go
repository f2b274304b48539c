// Package textfile reads small text files, in the encodings and with the line
// ends that editors and PowerShell save them in.
package textfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

const maxSize = 1 << 20

// Read returns the text of a UTF-8 or UTF-16 file of at most 1 MiB, as UTF-8 with
// LF line ends. Its errors leave out the path, for the caller to word.
func Read(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", Cause(err)
	}
	defer f.Close()
	return ReadFrom(f)
}

// ReadFrom is Read for a stream.
func ReadFrom(r io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxSize+1))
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
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return err
}

// decode turns UTF-8 or UTF-16, with any line ends, into UTF-8 with LF and no
// byte order mark. Bytes that are not valid UTF-8 are kept as they are.
func decode(data []byte) (string, error) {
	if order, ok := utf16Order(data); ok {
		if len(data)%2 != 0 {
			return "", errors.New("it starts as UTF-16 but does not end so")
		}
		var err error
		if data, err = unicode.UTF16(order, unicode.IgnoreBOM).NewDecoder().Bytes(data); err != nil {
			return "", err
		}
	}
	text := strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n")
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	return text, nil
}

// utf16Order recognises UTF-16 by its byte order mark or, since x/text can only
// go by a mark, by the zero half of a first ASCII character.
func utf16Order(data []byte) (order unicode.Endianness, ok bool) {
	if len(data) < 2 {
		return order, false
	}
	little := string(data[:2]) == "\xff\xfe" || data[0] != 0 && data[1] == 0
	big := string(data[:2]) == "\xfe\xff" || data[0] == 0 && data[1] != 0
	if little {
		return unicode.LittleEndian, true
	}
	return unicode.BigEndian, big
}
