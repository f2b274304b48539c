package secret

import (
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// How much is read of any file, and of one in which certificates or a listing may come before the key.
const startBytes, bundleBytes = 4 << 10, 256 << 10

// File reports whether the file at name below dir looks like a secret, by that name
// or by its start. A link is judged by its name alone.
func File(dir, name string) bool {
	if Name(name) {
		return true
	}
	f, err := os.OpenFile(path.Join(dir, name), os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false // what cannot be read cannot be sent
	}
	defer f.Close()
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		return false
	}
	return Content(name, f)
}

// Content reports whether what f holds starts like a secret. name is that of its file.
func Content(name string, f io.Reader) bool {
	start := readText(f, startBytes)
	if isDERKey(start) {
		return true
	}
	text := decode(start)
	isBundle := startsWithAny(text, "-----BEGIN ", "---- BEGIN ", "Bag Attributes", "Key Attributes", "Certificate:", "subject=",
		"Private-Key:", "RSA Private-Key:")
	if isBundle {
		text = decode(start + readText(f, bundleBytes))
	}
	return hasKey(text, isBundle && !isTemplate(path.Base(name)))
}

func readText(from io.Reader, limit int) string {
	data := make([]byte, limit)
	n, _ := io.ReadFull(from, data) // most files are shorter
	return string(data[:n])
}

// decode drops a byte order mark and leading space, and turns the ASCII of UTF-16 into bytes.
func decode(data string) string {
	if startsWithAny(data, "\xff\xfe", "\xfe\xff") {
		data = strings.ReplaceAll(data[2:], "\x00", "")
	}
	return strings.TrimSpace(strings.TrimPrefix(data, "\ufeff"))
}

func startsWithAny(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// isDERKey knows the binary forms: a sequence that starts with the version of PKCS #8, #1 or #12, or of SEC 1.
func isDERKey(data string) bool {
	if len(data) < 48 || data[0] != 0x30 || data[1] > 0x82 {
		return false
	}
	content := data[2+max(0, int(data[1])-0x80):]
	return startsWithAny(content, "\x02\x01\x00\x30", "\x02\x01\x00\x02", "\x02\x01\x03\x30", "\x02\x01\x01\x04")
}

const armor = `(?m)^[ \t]*---- ?-?BEGIN [A-Z0-9 ]*(?:PRIVATE KEY|OpenVPN Static key)`

var (
	keyHeader = lazily(armor)
	// wholeKey is a key with its content, which no program or manual that only speaks of keys has.
	wholeKey = lazily(armor + `.*\n(?:[ \t]*[\w-]+: .*\n)*\s*(?:[A-Za-z0-9+/]{60}|[0-9a-f]{32})` +
		`|\A\{[\s\S]*"private_key"\s*:\s*"-----BEGIN [A-Z ]*PRIVATE KEY-----\\n[A-Za-z0-9+/]` + // a service account
		`|^AGE-SECRET-KEY-(?:PQ-)?1[0-9A-Z]` +
		`|^PrivateKey *= *[A-Za-z0-9+/]{43}=` + // WireGuard
		`|^ *client-key-data: *"?LS0t` + // kubectl
		`|\Auntrusted comment: .*secret key`) // minisign and signify
)

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// hasKey reports whether text has a private key. In a file that is made for keys, its first line is enough.
func hasKey(text string, madeForKeys bool) bool {
	if startsWithAny(text, "PuTTY-User-Key-File-", "SSH PRIVATE KEY FILE FORMAT", "\x00GITCRYPTKEY") {
		return true
	}
	// The patterns are slow, and few files have any of these words.
	words := []string{"PRIVATE KEY", "OpenVPN Static", "AGE-SECRET", "PrivateKey", "client-key-data", "secret key"}
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) }) &&
		(madeForKeys && keyHeader().MatchString(text) || wholeKey().MatchString(text))
}
