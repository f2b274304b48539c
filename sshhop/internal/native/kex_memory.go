package native

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/crypto/ssh"

	"aid/sshhop/internal/sshconfig"
)

// kexMemory is the file that names the method of key exchange that a host last agreed to,
// or "" if there is nowhere to keep one. A failure to read or write it only costs a round trip.
type kexMemory string

// kexMemoryOf returns the file for the last of hosts, as it is reached through the others.
func kexMemoryOf(stateDir string, hosts []*sshconfig.Host) kexMemory {
	if stateDir == "" {
		return ""
	}
	sum := sha256.New()
	for _, h := range hosts {
		fmt.Fprintln(sum, h.Address(), h.KexAlgorithms)
	}
	return kexMemory(filepath.Join(stateDir, "key-exchanges.v1", fmt.Sprintf("%.16x", sum.Sum(nil))))
}

// recall returns the method, or "".
func (m kexMemory) recall() string {
	if method, _ := os.ReadFile(string(m)); slices.Contains(repeatable, string(method)) {
		return string(method)
	}
	return ""
}

// claim returns the method to start early, or "", and gives it to nobody else until release. A wrong one thus
// fails only once, which sshd does not lock an address out for. For that the file must be writable too.
func (m kexMemory) claim() (method string, release func()) {
	lock := flock.New(string(m), flock.SetFlag(os.O_RDWR))
	if locked, _ := lock.TryLock(); locked {
		method = m.recall()
	}
	return method, func() { _ = lock.Close() }
}

// kexPause is how long nothing is remembered after an early start has failed.
// It would keep failing where servers with different methods share a name.
const kexPause = time.Hour

// pause empties the file, which then stays empty for kexPause.
func (m kexMemory) pause() { _ = os.WriteFile(string(m), nil, 0o600) }

// resume ends a pause, so that the next login is remembered.
func (m kexMemory) resume() {
	if m.paused() {
		_ = os.Remove(string(m))
	}
}

func (m kexMemory) paused() bool {
	file, err := os.Stat(string(m))
	return err == nil && file.Size() == 0 && time.Since(file.ModTime()).Abs() < kexPause
}

// remember records the method, or forgets the last one if it is "".
func (m kexMemory) remember(method string) {
	switch {
	case m == "" || method == m.recall() || m.paused():
	case method == "":
		_ = os.Remove(string(m))
	case os.MkdirAll(filepath.Dir(string(m)), 0o700) == nil:
		_ = os.WriteFile(string(m), []byte(method), 0o600)
	}
}

// earlyMethod returns the method that c has agreed on, or "" if the next connection cannot start with
// it. Only OpenSSH is trusted to keep what it reads behind the version line.
func earlyMethod(c ssh.Conn) string {
	if agreed, ok := c.(ssh.AlgorithmsConnMetadata); ok && isOpenSSH(c) && slices.Contains(repeatable, agreed.Algorithms().KeyExchange) {
		return agreed.Algorithms().KeyExchange
	}
	return ""
}

func isOpenSSH(c ssh.Conn) bool {
	return bytes.HasPrefix(c.ServerVersion(), []byte("SSH-2.0-OpenSSH_"))
}
