// Package state keeps small JSON files that many processes share. Each has a
// format version, changes only under a lock, and is replaced whole or not at all.
package state

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"aid/launch/internal/fault"
	"aid/launch/internal/textfile"
)

// File is a state file that holds a T.
type File[T any] struct {
	Path string
	// Version is the format that this program writes.
	Version int
	// Oldest is the first format that it reads too, if each later one has only added fields.
	Oldest int
}

type envelope[T any] struct {
	Version int `json:"version"`
	Data    *T  `json:"data"`
}

// Read returns the file's value, or the zero value if there is no file. It
// takes no lock.
func (f File[T]) Read() (T, error) {
	var zero T
	data, err := os.ReadFile(f.Path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return zero, nil
	}
	if err != nil {
		return zero, fault.New(fault.NoLaunch, "cannot read %s: %w", f.Path, textfile.Cause(err)).
			WithHint("check its owner and mode")
	}
	var stored envelope[T]
	err = json.Unmarshal(data, &stored)
	if stored.Version > f.Version {
		return zero, fault.New(fault.NoLaunch, "%s has format %d, newer than this dl reads", f.Path, stored.Version).
			WithHint("upgrade dl; the file was left as it is")
	}
	// Leave out the decoder's message, which may quote a secret value.
	if err != nil || stored.Version < cmp.Or(f.Oldest, f.Version) || stored.Data == nil {
		return zero, fault.New(fault.NoLaunch, "%s is damaged", f.Path).WithHint("mend it or move it away; it was left as it is")
	}
	return *stored.Data, nil
}

// Update applies change to the file's value and stores the result, unless
// change fails or the file cannot be read.
func (f File[T]) Update(ctx context.Context, change func(*T) error) error {
	return f.withValue(ctx, func(value *T) error {
		if err := change(value); err != nil {
			return err
		}
		data, err := json.MarshalIndent(envelope[T]{f.Version, value}, "", "  ")
		if err == nil {
			err = replace(f.Path, append(data, '\n'))
		}
		return writeError(f.Path, err)
	})
}

// Remove deletes the file, unless it cannot be read.
func (f File[T]) Remove(ctx context.Context) error {
	if _, err := os.Lstat(f.Path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return f.withValue(ctx, func(*T) error { return writeError(f.Path, os.RemoveAll(f.Path)) })
}

func (f File[T]) withValue(ctx context.Context, use func(*T) error) error {
	unlock, err := Lock(ctx, filepath.Join(filepath.Dir(f.Path), ".lock"))
	if err != nil {
		return err
	}
	defer unlock()
	value, err := f.Read()
	if err != nil {
		return err
	}
	return use(&value)
}

// replace writes data to a temporary file and renames it to path. The caller holds
// the lock, so the temporary file can have a fixed name, and the next write cleans
// up one that a killed process left.
func replace(path string, data []byte) error {
	tmp, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(tmp.Name())
	_, err = tmp.Write(data)
	if err := errors.Join(err, tmp.Sync(), tmp.Close()); err != nil {
		return err
	}
	return os.Rename(tmp.Name(), path)
}

func writeError(path string, err error) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.NoLaunch, "cannot write %s: %w", path, textfile.Cause(err)).
		WithHint("nothing was changed; check the folder's free space and owner")
}
