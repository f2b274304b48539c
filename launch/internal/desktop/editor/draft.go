package editor

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// The names and the extensions that a draft may take from the workspace's file, so that an editor highlights it.
const (
	gitNames   = "COMMIT_EDITMSG MERGE_MSG SQUASH_MSG TAG_EDITMSG NOTES_EDITMSG EDIT_DESCRIPTION git-rebase-todo"
	extensions = ".md .txt .diff .patch .json .yaml .yml .toml .ini .conf .csv .sql .sh"
)

// localName returns the name here for a file that the workspace calls theirs. It is always one of a fixed few.
func localName(theirs string) string {
	if slices.Contains(strings.Fields(gitNames), theirs) {
		return theirs
	}
	if extension := strings.ToLower(path.Ext(theirs)); slices.Contains(strings.Fields(extensions), extension) {
		return "draft" + extension
	}
	return "draft.txt"
}

// draft is the file that the editor is given. It is alone in a private folder, where the editor may add its own.
type draft struct {
	path     string
	original []byte
}

// newDraft stores text in a new folder under drafts.
func newDraft(drafts, theirName string, text []byte) (draft, error) {
	if err := os.MkdirAll(drafts, 0o700); err != nil {
		return draft{}, err
	}
	folder, err := os.MkdirTemp(drafts, "")
	if err != nil {
		return draft{}, err
	}
	d := draft{filepath.Join(folder, localName(theirName)), text}
	if err := os.WriteFile(d.path, text, 0o600); err != nil {
		d.remove()
		return draft{}, err
	}
	return d, nil
}

// read returns what the user has saved.
func (d draft) read() ([]byte, error) {
	file, err := os.Open(d.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, MaxText+1))
	if len(text) > MaxText {
		return nil, errTooLarge
	}
	return text, err
}

// isChanged reports whether the file may hold other text than it was made with.
func (d draft) isChanged() bool {
	text, err := d.read()
	return err != nil || !bytes.Equal(text, d.original)
}

// isGone reports whether the editor has left nothing in the folder.
func (d draft) isGone() bool {
	entries, err := os.ReadDir(filepath.Dir(d.path))
	return len(entries) == 0 && (err == nil || errors.Is(err, fs.ErrNotExist))
}

// hasRecoveryFile reports whether the editor has left a file beside the draft, as vim and nano do when they are told to end.
func (d draft) hasRecoveryFile() bool {
	entries, _ := os.ReadDir(filepath.Dir(d.path)) // what cannot be listed cannot be removed either
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() != filepath.Base(d.path) })
}

func (d draft) remove() { _ = os.RemoveAll(filepath.Dir(d.path)) } // at worst a private copy stays
