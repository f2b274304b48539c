// Package tarstream reads the output of several runs of tar as one archive.
package tarstream

import (
	"archive/tar"
	"bufio"
	"bytes"
	"errors"
	"io"
)

// Each calls visit for every entry of the archives in from, up to its end. A stream that ends
// between two entries passes for whole, so the caller must know otherwise that the writer has finished.
func Each(from io.Reader, visit func(header *tar.Header, content io.Reader) error) error {
	stream := bufio.NewReader(from)
	var padding [512]byte
	for {
		switch block, err := stream.Peek(len(padding)); {
		case bytes.Equal(block, padding[:]):
			_, _ = stream.Discard(len(block))
		case err == nil:
			if err := eachOfOne(tar.NewReader(stream), visit); err != nil {
				return err
			}
		case errors.Is(err, io.EOF):
			return nil
		default:
			return err
		}
	}
}

func eachOfOne(archive *tar.Reader, visit func(*tar.Header, io.Reader) error) error {
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := visit(header, archive); err != nil {
			return err
		}
	}
}
