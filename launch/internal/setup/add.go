package setup

import (
	"crypto/sha256"
	"fmt"
)

// Add puts in a file that was made here, and not read: the harmless part of one of the user's.
// It takes the name spare, unless that is empty, if the host has its own file at name.
func (s *Set) Add(name, spare string, data []byte) {
	s.files = append(s.files, file{name: name, spare: spare, size: int64(len(data)), data: data})
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %q %s", s.digest, name, data))
	s.digest = fmt.Sprintf("%x", sum[:16])
}
