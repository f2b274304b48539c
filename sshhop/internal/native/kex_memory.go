package native

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"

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

// remember records the method, or forgets the last one if it is "".
func (m kexMemory) remember(method string) {
	switch {
	case m == "" || method == m.recall():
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
