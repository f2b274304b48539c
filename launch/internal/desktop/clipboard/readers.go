package clipboard

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"io"
	"slices"
	"strings"

	"aid/launch/internal/localhost"
)

// reader is one desktop's way to read the clipboard.
type reader struct {
	program string
	// hint says how to get the program.
	hint string
	read func(runner) ([]byte, error)
}

// runner runs a reader's program with args, and returns its decoded output.
type runner func(decode decoder, args ...string) ([]byte, error)

// decoder turns what a program prints into the bytes that it stands for.
type decoder func(io.Reader) io.Reader

// readersFor lists the readers that can serve the machine's desktop, the best first.
func readersFor(goos string, machine localhost.Machine) []reader {
	if goos == "darwin" {
		return []reader{{"osascript", "add /usr/bin to PATH", readMacOS}}
	}
	if machine.IsWSL() {
		// WSL has displays too, but they offer a Windows image only as a BMP.
		return []reader{{"powershell.exe", "add Windows' System32/WindowsPowerShell/v1.0 to PATH", readWindows}}
	}
	var readers []reader
	if machine.Getenv("WAYLAND_DISPLAY") != "" {
		readers = append(readers, reader{"wl-paste", "install the package wl-clipboard", readWayland})
	}
	if machine.Getenv("DISPLAY") != "" {
		readers = append(readers, reader{"xclip", "install the package xclip", readX11})
	}
	return readers
}

func readWayland(run runner) ([]byte, error) {
	return readBestType(run, []string{"--list-types"}, []string{"--no-newline", "--type"})
}

func readX11(run runner) ([]byte, error) {
	fetch := []string{"-selection", "clipboard", "-o", "-t"}
	return readBestType(run, append(slices.Clone(fetch), "TARGETS"), fetch)
}

// readBestType lists the types on offer and fetches the best image, so that a
// clipboard with only text in it is never read. The type follows the fetch arguments.
func readBestType(run runner, list, fetch []string) ([]byte, error) {
	verbatim := func(r io.Reader) io.Reader { return r }
	offered, err := run(verbatim, list...)
	if err != nil {
		return nil, err
	}
	for _, mediaType := range []string{"image/png", "image/jpeg", "image/gif", "image/webp"} {
		if slices.Contains(strings.Fields(string(offered)), mediaType) {
			return run(verbatim, append(fetch, mediaType)...)
		}
	}
	return nil, ErrNoImage
}

const appleScript = `try
	return the clipboard as «class PNGf»
end try
try
	return the clipboard as «class JPEG»
end try
the clipboard as «class GIFf»`

func readMacOS(run runner) ([]byte, error) {
	return run(func(r io.Reader) io.Reader {
		// The result is printed as «data PNGf89504E47…», with a class of four letters.
		text := bufio.NewReader(r)
		_, _ = text.ReadSlice(' ')
		_, _ = text.Discard(len("PNGf"))
		return hex.NewDecoder(&hexDigits{text: text})
	}, "-e", appleScript)
}

// hexDigits reads the hexadecimal digits at the start of a text, and ends where they do.
type hexDigits struct {
	text  io.Reader
	ended bool
}

func (h *hexDigits) Read(p []byte) (int, error) {
	if h.ended {
		return 0, io.EOF
	}
	n, err := h.text.Read(p)
	rest := bytes.TrimLeft(p[:n], "0123456789ABCDEFabcdef")
	h.ended = len(rest) > 0
	return n - len(rest), err
}

// powerShell prints base64, because PowerShell takes all output for text. It has no
// double quote, which would not survive the way to a Windows command line.
const powerShell = `Add-Type -AssemblyName System.Windows.Forms, System.Drawing; ` +
	`$image = [Windows.Forms.Clipboard]::GetImage(); ` +
	`if ($null -eq $image) { exit 1 }; ` +
	`$png = New-Object IO.MemoryStream; ` +
	`$image.Save($png, [Drawing.Imaging.ImageFormat]::Png); ` +
	`[Console]::Out.Write([Convert]::ToBase64String($png.ToArray()))`

func readWindows(run runner) ([]byte, error) {
	decode := func(r io.Reader) io.Reader { return base64.NewDecoder(base64.StdEncoding, r) }
	return run(decode, "-NoProfile", "-NonInteractive", "-STA", "-Command", powerShell)
}
