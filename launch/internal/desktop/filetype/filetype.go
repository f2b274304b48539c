// Package filetype recognises images and PDFs, by their first bytes and by their names.
package filetype

import (
	"path/filepath"
	"slices"
	"strings"
)

// HeadSize is how much of a file's start ByContent needs.
const HeadSize = 16

type format struct {
	// extensions are those that such a file may have, the usual one first.
	extensions []string
	// signatures are the ways in which such a file starts. A "?" stands for any byte.
	signatures []string
}

var formats = []format{
	{[]string{".png"}, []string{"\x89PNG\r\n\x1a\n"}},
	{[]string{".jpg", ".jpeg", ".jfif"}, []string{"\xff\xd8\xff"}},
	{[]string{".gif"}, []string{"GIF87a", "GIF89a"}},
	{[]string{".webp"}, []string{"RIFF????WEBP"}},
	{[]string{".heic", ".heif"}, []string{"????ftypheic", "????ftypheix", "????ftypmif1"}},
	{[]string{".avif"}, []string{"????ftypavif"}},
	{[]string{".tiff", ".tif"}, []string{"II*\x00", "MM\x00*"}},
	{[]string{".bmp"}, []string{"BM????\x00\x00\x00\x00"}},
	{[]string{".pdf"}, []string{"%PDF-"}},
}

// ByContent returns the usual extension, such as ".png", of the image or PDF that
// starts with head. It returns "" for any other content.
func ByContent(head []byte) string {
	for _, f := range formats {
		for _, signature := range f.signatures {
			if startsWith(head, signature) {
				return f.extensions[0]
			}
		}
	}
	return ""
}

func startsWith(head []byte, signature string) bool {
	if len(head) < len(signature) {
		return false
	}
	for i, want := range []byte(signature) {
		if want != '?' && head[i] != want {
			return false
		}
	}
	return true
}

// KnownName reports whether path has the extension of an image or a PDF.
func KnownName(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return slices.ContainsFunc(formats, func(f format) bool { return slices.Contains(f.extensions, extension) })
}

// Mentioned reports whether text has such an extension anywhere in it.
func Mentioned(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(formats, func(f format) bool {
		return slices.ContainsFunc(f.extensions, func(extension string) bool { return strings.Contains(text, extension) })
	})
}
