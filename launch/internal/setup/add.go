package setup

import (
	"crypto/sha256"
	"fmt"
)

// Add puts in a file that was made here, and not read: the harmless part of one of the user's.
func (s *Set) Add(name string, data []byte) {
	s.files = append(s.files, file{name: name, size: int64(len(data)), data: data})
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %q %s", s.digest, name, data))
	s.digest = fmt.Sprintf("%x", sum[:16])
}
