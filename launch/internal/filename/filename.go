// Package filename deals with names that differ only by case or Unicode form. A Mac's disk keeps
// a name as it was written, and takes all of its other spellings for the same file.
package filename

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Folding says which differences between names a disk ignores. The zero value is Linux's.
type Folding struct{ Case, Form bool }

// Fold returns one text for all names that any disk may take for the same.
func Fold(name string) string { return Folding{Case: true, Form: true}.key(name) }

// Composed is name in the form NFC, which is how a keyboard types it.
func Composed(name string) string { return norm.NFC.String(name) }

// HasForms reports whether name can be spelt in another Unicode form.
func HasForms(name string) bool { return Composed(name) != norm.NFD.String(name) }

func (f Folding) key(name string) string {
	if f.Form {
		name = norm.NFD.String(name)
	}
	if f.Case && utf8.ValidString(name) { // no such disk takes any other name
		// By way of upper case, the two small forms of a letter such as sigma meet.
		name = strings.ReplaceAll(strings.ToLower(strings.ToUpper(name)), "ß", "ss")
	}
	return name
}

// Probe finds out by writing a file in folder. It returns the zero value if it cannot.
func Probe(folder string) Folding {
	file, err := os.CreateTemp(folder, "dl-probe-*\u00e9")
	if err != nil {
		return Folding{}
	}
	defer os.Remove(file.Name())
	_ = file.Close()
	name := filepath.Base(file.Name())
	finds := func(other string) bool { return Same(file.Name(), filepath.Join(folder, other)) }
	return Folding{Case: finds("DL" + name[2:]), Form: finds(norm.NFD.String(name))}
}

// Same reports whether two paths are of one file. It follows no link at their ends.
func Same(a, b string) bool {
	infoA, errA := os.Lstat(a)
	infoB, errB := os.Lstat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// Real is [filepath.EvalSymlinks], with each name spelt as the disk has it. So a folder has one
// real path however it was typed, which is the one that getcwd gives to an agent.
func Real(path string) (string, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	return Spelt(path), nil
}

// Spelt returns a clean path with each name spelt as the disk has it. It lists only the folders that ignore a spelling.
func Spelt(path string) string {
	folder, name := filepath.Dir(path), filepath.Base(path)
	if folder == path || name == ".." {
		return path
	}
	folder = Spelt(folder)
	path = filepath.Join(folder, name)
	isAlias := func(other string) bool { return other != name && Same(path, filepath.Join(folder, other)) }
	if !slices.ContainsFunc([]string{strings.ToUpper(name), strings.ToLower(name), Composed(name), norm.NFD.String(name)}, isAlias) {
		return path
	}
	dir, err := os.Open(folder)
	if err != nil {
		return path
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0) // without them, the name stays as it is
	if slices.Contains(names, name) {
		return path
	}
	folded := Fold(name)
	if i := slices.IndexFunc(names, func(other string) bool { return Fold(other) == folded && isAlias(other) }); i >= 0 {
		return filepath.Join(folder, names[i])
	}
	return path
}

// Change is a set of files, as paths with slashes, and what is about to happen to each.
type Change struct{ Kept, Written, Deleted []string }

// Clash is two names that a disk takes for one. The zero value means that there are none.
type Clash struct{ A, B string }

// String names both. If they would look alike, it shows their code points.
func (c Clash) String() string {
	quote := strconv.Quote
	if Composed(c.A) == Composed(c.B) {
		quote = strconv.QuoteToASCII
	}
	return quote(c.A) + " and " + quote(c.B)
}

// Clash finds two names of which the change would overwrite or delete one by way of the other.
// Two folders do not clash, since the disk merges them and loses nothing. Nor does a file that
// is deleted with one that is written, which is a rename; nor do two that are both kept.
func (f Folding) Clash(c Change) Clash {
	if f == (Folding{}) || len(c.Written)+len(c.Deleted) == 0 {
		return Clash{}
	}
	files, folders := map[string]string{}, map[string]string{}
	add := func(file string) (found Clash) {
		key := f.key(file)
		for _, other := range []string{files[key], folders[key]} {
			if other != "" && other != file {
				found = Clash{other, file}
			}
		}
		files[key] = file
		for folder := filepath.Dir(file); folder != "." && folder != "/"; folder = filepath.Dir(folder) {
			key := f.key(folder)
			if other := files[key]; other != "" && other != folder {
				found = Clash{other, folder}
			}
			folders[key] = folder
		}
		return found
	}
	for _, file := range c.Kept {
		add(file)
	}
	for _, file := range c.Deleted {
		if other := files[f.key(file)]; other != "" && other != file {
			return Clash{other, file}
		}
	}
	for _, file := range c.Written {
		if found := add(file); found != (Clash{}) {
			return found
		}
	}
	return Clash{}
}
