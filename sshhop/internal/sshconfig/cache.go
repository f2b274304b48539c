package sshconfig

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"aid/sshhop/environ"
	"aid/sshhop/internal/stamp"
)

// A cache file holds, parted by NULs: the seal, ssh's output, and the sources.
// The name carries the format's version. Version 1 is not read, as it may hold only part of an answer.
const cachePrefix = "config2-"

// sources is everything that an answer of ssh's depends on. Each is a
// variable as "$NAME", or a glob; a plain path is a glob that may match nothing.
type sources []string

// seal sums up an answer with the present state of its sources.
func (r *Resolver) seal(text string, from sources) (string, stamp.Stamp) {
	state := []string{text}
	paths := []string{r.SSH}
	for _, source := range from {
		if name, ok := strings.CutPrefix(source, "$"); ok {
			state = append(state, environ.Get(r.Environ, name))
			continue
		}
		paths = append(paths, source)
		if strings.ContainsAny(source, `*?[\`) {
			paths = append(paths, glob(source)...)
		}
	}
	files := stamp.Of(paths...)
	return digest(append(state, files.Sum)), files
}

func digest(parts []string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:16])
}

func (r *Resolver) cacheFile(q Query) string {
	return filepath.Join(r.CacheDir, cachePrefix+digest(q.Args(r.File)))
}

func (r *Resolver) cached(q Query) (string, bool) {
	if r.CacheDir == "" {
		return "", false
	}
	data, err := os.ReadFile(r.cacheFile(q))
	parts := strings.Split(string(data), "\x00")
	if err != nil || len(parts) < 3 {
		return "", false
	}
	seal, _ := r.seal(parts[1], parts[2:])
	return parts[1], seal == parts[0]
}

// remember caches what ssh answered after reading files from start on, if it safely can.
func (r *Resolver) remember(q Query, text string, files []string, start time.Time) {
	if r.CacheDir == "" || parseSettings(text).on("canonicalizehostname") {
		return
	}
	from, ok := r.sources(files)
	if !ok {
		return
	}
	seal, stamped := r.seal(text, from)
	if !stamped.Settled(start) {
		return
	}
	// The seal exposes a torn file, so neither a lock nor a rename is needed.
	_ = os.WriteFile(r.cacheFile(q), []byte(strings.Join(append([]string{seal, text}, from...), "\x00")), 0o600)
}

// sources returns false if the answer depends on more than files and variables.
func (r *Resolver) sources(files []string) (sources, bool) {
	_, home := account(r.Environ)
	from := sources{"$HOME", filepath.Join(home, userConfig), systemConfig}
	if r.File != "" {
		from = sources{"$HOME", r.File}
	}
	for _, file := range files {
		if info, err := os.Stat(file); err != nil || !filepath.IsAbs(file) || info.Mode()&os.ModeNamedPipe != 0 {
			return nil, false
		}
		lines, err := readLines(file)
		if err != nil {
			return nil, false
		}
		from = append(from, file)
		for _, l := range lines {
			if l.volatile() {
				return nil, false
			}
			for _, after := range strings.Split(l.value, "${")[1:] {
				name, _, _ := strings.Cut(after, "}")
				from = append(from, "$"+name)
			}
			if l.key == "include" {
				// ssh does not say which files count as the user's, so watch both places.
				from = append(from, l.includes(r.Environ, "~/.ssh")...)
				from = append(from, l.includes(r.Environ, filepath.Dir(file))...)
			}
		}
	}
	slices.Sort(from)
	return slices.Compact(from), true
}

func (l line) volatile() bool {
	switch l.key {
	case "include":
		return strings.Contains(l.value, "%")
	case "match":
		value := strings.ToLower(l.value)
		return strings.Contains(value, "exec") || strings.Contains(value, "localnetwork")
	}
	return false
}
