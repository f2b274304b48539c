package sandbox

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"runtime"
)

// xclip stands in for the real one. Like that, it hands out what it holds for any type.
const xclip = `#!/bin/sh
cd '%s' && echo $$ >>clipboard.readers && [ -e clipboard ] || exit
if [ "$5" = TARGETS ]; then echo image/png; else exec cat clipboard; fi
`

// osascript stands in on a Mac. It asks the xclip on its PATH, so a script needs only one kind of stand-in.
const osascript = `#!/bin/sh
xclip -selection clipboard -o -t TARGETS >/dev/null && printf I && exec xclip -selection clipboard -o -t image/png
`

// InstallClipboard gives this machine a clipboard that holds the file "clipboard" in
// Work, if there is one. Each run of its program adds its id to "clipboard.readers".
func (s *Sandbox) InstallClipboard() error {
	s.Env = append(s.Env, "DISPLAY=:none")
	if runtime.GOOS == "darwin" {
		if err := os.WriteFile(s.Work+"/bin/osascript", []byte(osascript), 0o700); err != nil {
			return err
		}
	}
	return os.WriteFile(s.Work+"/bin/xclip", fmt.Appendf(nil, xclip, s.Work), 0o700)
}

// Picture returns a new PNG of noise, which has about size bytes and does not compress.
func Picture(size int) []byte {
	side := int(math.Sqrt(float64(size)))
	picture := image.NewGray(image.Rect(0, 0, side, side))
	_, _ = rand.Read(picture.Pix) // never fails
	var encoded bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&encoded, picture) // nor does this
	return encoded.Bytes()
}
