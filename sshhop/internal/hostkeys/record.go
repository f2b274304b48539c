// Package hostkeys reads and adds to known_hosts files by ssh's rules.
//
// x/crypto's knownhosts does not do: it cannot say which entries a host has,
// matches patterns against ports differently, and fails on a missing file.
package hostkeys

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha1" //nolint:gosec // the format of hashed entries
	"encoding/base64"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/crypto/ssh"

	"aid/sshhop/internal/sshconfig"
)

const (
	markCA      = "@cert-authority"
	markRevoked = "@revoked"
)

// entry is one line of a known_hosts file.
type entry struct {
	marker string
	key    ssh.PublicKey
	file   string
	line   int
}

func (e *entry) place() string { return e.file + ":" + strconv.Itoa(e.line) }

// entries are the lines that match one name.
type entries []entry

// find returns the first entry with the marker, and with the key unless that is nil.
func (es entries) find(marker string, key ssh.PublicKey) *entry {
	for i, e := range es {
		if e.marker == marker && (key == nil || bytes.Equal(e.key.Marshal(), key.Marshal())) {
			return &es[i]
		}
	}
	return nil
}

// Record is what known_hosts says about one host.
type Record struct {
	host *sshconfig.Host
	// name is the host as known_hosts spells it, and bare is that without a port.
	name, bare string
	// ssh accepts a key that is on record for the bare name, if the name has none.
	named, portless entries
}

func files(h *sshconfig.Host) []string { return slices.Concat(h.UserKnownHosts, h.GlobalKnownHosts) }

// Read looks h up. Like ssh, it passes over files and lines that it cannot read.
func Read(h *sshconfig.Host) *Record {
	r := &Record{host: h, name: h.HostName, bare: h.HostName}
	if h.HostKeyAlias != "" {
		r.name, r.bare = h.HostKeyAlias, h.HostKeyAlias
	} else if h.Port != 22 {
		r.name = "[" + h.HostName + "]:" + strconv.Itoa(h.Port)
	}
	for _, file := range files(h) {
		data, err := os.ReadFile(file)
		if err != nil {
			continue
		}
		for i, line := range strings.Split(string(data), "\n") {
			r.read(entry{file: file, line: i + 1}, strings.Fields(line))
		}
	}
	return r
}

func (r *Record) read(e entry, fields []string) {
	if len(fields) > 0 && (fields[0] == markCA || fields[0] == markRevoked) {
		e.marker, fields = fields[0], fields[1:]
	}
	if len(fields) < 3 || fields[0][0] == '#' {
		return
	}
	into := &r.named
	if !matches(fields[0], r.name) {
		if into = &r.portless; r.bare == r.name || !matches(fields[0], r.bare) {
			return
		}
	}
	blob, err := base64.StdEncoding.DecodeString(fields[2])
	if err != nil {
		return
	}
	if e.key, err = ssh.ParsePublicKey(blob); err == nil {
		*into = append(*into, e)
	}
}

func matches(patterns, name string) bool {
	if hashed, ok := strings.CutPrefix(patterns, "|1|"); ok {
		encodedSalt, want, _ := strings.Cut(hashed, "|")
		salt, err := base64.StdEncoding.DecodeString(encodedSalt)
		mac := hmac.New(sha1.New, salt)
		mac.Write([]byte(name))
		return err == nil && base64.StdEncoding.EncodeToString(mac.Sum(nil)) == want
	}
	found := false
	for pattern := range strings.SplitSeq(strings.ToLower(patterns), ",") {
		if pattern, negated := strings.CutPrefix(pattern, "!"); sshconfig.Match(pattern, name) {
			if negated {
				return false
			}
			found = true
		}
	}
	return found
}

func (r *Record) all() entries { return slices.Concat(r.named, r.portless) }

// Known reports whether any key or authority is on record for the host.
func (r *Record) Known() bool {
	return r.all().find("", nil) != nil || r.all().find(markCA, nil) != nil
}

// Prefer puts first the algorithms that the record can vouch for. Otherwise a
// host with several keys might show one that is not on record.
func (r *Record) Prefer(algorithms []string) []string {
	rank := func(algorithm string) int {
		keyType, cert := strings.CutSuffix(algorithm, "-cert-v01@openssh.com")
		if strings.HasPrefix(keyType, "rsa-sha2-") {
			keyType = ssh.KeyAlgoRSA
		}
		vouches := func(e entry) bool { return cert && e.marker == markCA || e.marker == "" && e.key.Type() == keyType }
		return slices.Index([]bool{slices.ContainsFunc(r.named, vouches), slices.ContainsFunc(r.portless, vouches), true}, true)
	}
	return slices.SortedStableFunc(slices.Values(algorithms), func(a, b string) int { return rank(a) - rank(b) })
}
