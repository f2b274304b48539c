package terminal

import (
	"io"

	"aid/sshhop/internal/stdio"
)

// Writer returns a writer for a standard stream that waits for room even after
// another process, such as ssh, has made the stream non-blocking.
func Writer(stream io.Writer) io.Writer { return stdio.Writer(stream) }
