package pool

import (
	"hash/fnv"
	"io"
	"slices"
	"strconv"

	"aid/sshhop/internal/shell"
)

// maxLibrary bounds the bytes of shell code that each spare is sent.
const maxLibrary = 64 << 10

// library is the pieces of shell code that launches have needed so far. Each new spare
// is sent them ahead of time, since after a pause TCP carries only some 14 KB in
// one round trip. It is never changed in place.
type library []string

func pieceID(piece string) string {
	hash := fnv.New64a()
	_, _ = io.WriteString(hash, piece) // it never fails
	return strconv.FormatUint(hash.Sum64(), 36)
}

func (l library) ids() (ids []string) {
	for _, piece := range l {
		ids = append(ids, pieceID(piece))
	}
	return ids
}

// Learn adds a piece to the library of the spares that start from now on.
func (p *Pool) Learn(piece string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if more := append(slices.Clip(p.library), piece); !slices.Contains(p.library, piece) && len(shell.Library(more)) <= maxLibrary {
		p.library = more
	}
}

// Lacking returns those of pieces that the session's sh has not run, which its script
// must then include. Later sessions of the same keeper will have run them.
func (s *Session) Lacking(pieces []string) (lacking []string) {
	for _, piece := range pieces {
		if slices.Contains(s.Library, pieceID(piece)) || slices.Contains(lacking, piece) {
			continue
		}
		lacking = append(lacking, piece)
		if s.Learn != nil {
			s.Learn(piece)
		}
	}
	return lacking
}
