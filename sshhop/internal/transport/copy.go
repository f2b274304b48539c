package transport

import "io"

// Copy moves a stream until either side fails or ends. Its buffer grows with the
// flow, since most launches say little and a keeper holds hundreds of streams.
func Copy(to io.Writer, from io.Reader) {
	const most = 128 << 10
	buf := make([]byte, 2<<10)
	for {
		n, err := from.Read(buf)
		if n > 0 {
			if _, err := to.Write(buf[:n]); err != nil {
				return
			}
		}
		if err != nil {
			return
		}
		if n == len(buf) && n < most {
			buf = make([]byte, 4*n)
		}
	}
}
