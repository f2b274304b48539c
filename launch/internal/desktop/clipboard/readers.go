package clipboard

import (
	_ "embed"
	"encoding/base64"
	"io"
	"net/url"
	"slices"
	"strings"

	"aid/launch/internal/localhost"
)

// reader is one desktop's way to read the clipboard.
type reader struct {
	program string
	// hint says how to get the program.
	hint string
	read func(runner) (Content, error)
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

func readWayland(run runner) (Content, error) {
	return readBestType(run, []string{"--list-types"}, []string{"--no-newline", "--type"})
}

func readX11(run runner) (Content, error) {
	fetch := []string{"-selection", "clipboard", "-o", "-t"}
	return readBestType(run, append(slices.Clone(fetch), "TARGETS"), fetch)
}

// readBestType lists the types on offer and fetches the best image, or else the list of files, so that a
// clipboard with only text in it is never read. The type follows the fetch arguments.
func readBestType(run runner, list, fetch []string) (Content, error) {
	listed, err := run(verbatim, list...)
	if err != nil {
		return Content{}, err
	}
	offered := strings.Fields(string(listed))
	for _, mediaType := range []string{"image/png", "image/jpeg", "image/gif", "image/webp"} {
		if slices.Contains(offered, mediaType) {
			image, err := run(verbatim, append(fetch, mediaType)...)
			return Content{Image: image}, err
		}
	}
	if !slices.Contains(offered, "text/uri-list") {
		return Content{}, nil
	}
	links, err := run(verbatim, append(fetch, "text/uri-list")...)
	return Content{Files: localPaths(string(links))}, err
}

func verbatim(r io.Reader) io.Reader { return r }

// localPaths returns the paths in a text/uri-list, or nil if it has any other link.
func localPaths(list string) (paths []string) {
	for line := range strings.Lines(list) {
		if line = strings.TrimRight(line, "\r\n\x00"); line == "" || line[0] == '#' {
			continue
		}
		link, err := url.Parse(line)
		if err != nil || link.Scheme != "file" || link.Host != "" && link.Host != "localhost" || link.Path == "" || strings.ContainsAny(line, "?#") {
			return nil
		}
		paths = append(paths, link.Path)
	}
	return paths
}

// readTagged runs a script of ours. That prints "I" and an image, or "F" and paths that each end in a NUL.
func readTagged(run runner, decode decoder, args ...string) (Content, error) {
	var tag [1]byte
	data, err := run(func(r io.Reader) io.Reader {
		r = decode(r)
		_, _ = io.ReadFull(r, tag[:]) // a failure shows in the next read
		return r
	}, args...)
	switch tag[0] {
	case 'I':
		return Content{Image: data}, err
	case 'F':
		paths := strings.Split(string(data), "\x00")
		return Content{Files: paths[:len(paths)-1]}, err
	}
	return Content{}, err
}

// pasteboardScript is JavaScript, since AppleScript takes up to a second for each megabyte.
//
//go:embed pasteboard.js
var pasteboardScript string

func readMacOS(run runner) (Content, error) {
	return readTagged(run, verbatim, "-l", "JavaScript", "-e", pasteboardScript)
}

// powerShell prints base64, because PowerShell takes all output for text. It has no
// double quote, which would not survive the way to a Windows command line.
const powerShell = `Add-Type -AssemblyName System.Windows.Forms, System.Drawing; ` +
	`$image = [Windows.Forms.Clipboard]::GetImage(); ` +
	`if ($null -ne $image) { ` +
	`$png = New-Object IO.MemoryStream; ` +
	`$image.Save($png, [Drawing.Imaging.ImageFormat]::Png); ` +
	`$out = New-Object IO.MemoryStream; $out.WriteByte(73); $png.WriteTo($out); $bytes = $out.ToArray() ` + // 73 is I
	`} else { ` +
	`$text = 'F'; foreach ($path in [Windows.Forms.Clipboard]::GetFileDropList()) { $text += $path + [char]0 }; ` +
	`$bytes = [Text.Encoding]::UTF8.GetBytes($text) }; ` +
	`[Console]::Out.Write([Convert]::ToBase64String($bytes))`

func readWindows(run runner) (Content, error) {
	decode := func(r io.Reader) io.Reader { return base64.NewDecoder(base64.StdEncoding, r) }
	return readTagged(run, decode, "-NoProfile", "-NonInteractive", "-STA", "-Command", powerShell)
}
