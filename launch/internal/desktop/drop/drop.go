// Package drop recognises the paste that a terminal sends when files are dropped
// on it, finds those files on this machine, and decides whether they may be sent.
package drop

import (
	"bytes"
	"context"
	"net/url"
	"os"
	"strings"
	"time"

	"aid/launch/internal/localhost"
	"aid/launch/internal/program"
	"aid/sshhop/environ"
)

// MaxPaste is the length of the longest paste that can be a drop.
const MaxPaste = 32 << 10

// wslpathTimeout is how long the translation of one Windows path may take.
const wslpathTimeout = 2 * time.Second

// MayStart reports whether a paste that starts with prefix can still turn out to be a
// drop. It looks only at the start of the first word.
func MayStart(prefix []byte) bool {
	if len(prefix) > MaxPaste {
		return false
	}
	word := bytes.TrimLeft(prefix, " \r\n")
	if len(word) > 0 && (word[0] == '\'' || word[0] == '"') {
		word = word[1:]
	}
	start := string(word[:min(len(word), len("file:/"))])
	agrees := func(text, lead string) bool { return strings.HasPrefix(text, lead) || strings.HasPrefix(lead, text) }
	return agrees(start, "/") || agrees(start, "file:/") || agrees(start, `\\wsl`) || isLetter(rune(start[0])) && agrees(start[1:], `:\`)
}

// Files returns the files that paste names, in order. It returns nil unless the paste
// is nothing but absolute paths of things that exist.
func Files(paste string, machine localhost.Machine) []File {
	if !MayStart([]byte(paste)) {
		return nil
	}
	var files []File
	for line := range strings.FieldsFuncSeq(paste, func(r rune) bool { return r == '\r' || r == '\n' }) {
		if line = strings.Trim(line, " "); line == "" {
			continue
		}
		found := filesInLine(line, machine)
		if found == nil {
			return nil
		}
		files = append(files, found...)
	}
	return files
}

// filesInLine tries each terminal's spelling, since a paste does not say which it has.
func filesInLine(line string, machine localhost.Machine) []File {
	for _, split := range spellings {
		if files := inspectAll(split(line), machine); files != nil {
			return files
		}
	}
	return nil
}

// inspectAll returns the file that each word names, or nil if one of them names none.
func inspectAll(words []string, machine localhost.Machine) []File {
	var files []File
	for _, word := range words {
		file, ok := inspect(localPath(word, machine))
		if !ok {
			return nil
		}
		files = append(files, file)
	}
	return files
}

// localPath returns the absolute path that a word stands for on this machine, or "".
func localPath(word string, machine localhost.Machine) string {
	switch {
	case strings.HasPrefix(word, "/"):
		return word
	case strings.HasPrefix(word, "file:/"):
		link, err := url.Parse(word)
		if err != nil || strings.ContainsAny(word, "?#") {
			return ""
		}
		if host, _ := os.Hostname(); link.Host == "" || link.Host == "localhost" || link.Host == host {
			return link.Path
		}
	case machine.IsWSL() && isWindowsPath(word):
		ctx, cancel := context.WithTimeout(context.Background(), wslpathTimeout)
		defer cancel()
		// Only wslpath knows where the drives are mounted. It needs no variable but WSL's.
		wslpath := program.Program{
			Path:    environ.LookPath(machine.Environ, "wslpath"),
			Environ: []string{"WSL_DISTRO_NAME=" + machine.Getenv("WSL_DISTRO_NAME"), "WSL_INTEROP=" + machine.Getenv("WSL_INTEROP")},
		}
		if path, err := wslpath.Output(ctx, "-u", word); err == nil {
			return strings.TrimSuffix(path, "\n")
		}
	}
	return ""
}

// isWindowsPath reports whether word starts with a drive, or with the share through
// which Windows sees WSL's own files.
func isWindowsPath(word string) bool {
	return len(word) > 3 && isLetter(rune(word[0])) && word[1:3] == `:\` ||
		strings.HasPrefix(word, `\\wsl$\`) || strings.HasPrefix(word, `\\wsl.localhost\`)
}

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }
