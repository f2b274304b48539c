package filetype

import "testing"

func TestByContent(t *testing.T) {
	for head, want := range map[string]string{
		"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR":  ".png",
		"\xff\xd8\xff\xe0\x00\x10JFIF":         ".jpg",
		"GIF89a\x01\x00":                       ".gif",
		"RIFF\x24\x00\x00\x00WEBPVP8 ":         ".webp",
		"\x00\x00\x00\x18ftypheic":             ".heic",
		"\x00\x00\x00\x1cftypavif":             ".avif",
		"MM\x00*\x00\x00\x00\x08":              ".tiff",
		"BM\x3a\x00\x00\x00\x00\x00\x00\x006":  ".bmp",
		"%PDF-1.7\n":                           ".pdf",
		"":                                     "",
		"\x89PNG":                              "",
		"RIFF\x24\x00\x00\x00WAVEfmt ":         "",
		"\x00\x00\x00\x18ftypmp42":             "",
		"BMW is a make of car":                 "",
		"a text that mentions %PDF-1.7 inside": "",
	} {
		if got := ByContent([]byte(head)[:min(len(head), HeadSize)]); got != want {
			t.Errorf("ByContent(%q) = %q, want %q", head, got, want)
		}
	}
}

func TestKnownName(t *testing.T) {
	for path, want := range map[string]bool{
		"/a/b.png": true, "/a/B.JPEG": true, "/a/b.c.pdf": true,
		"/a/png": false, "/a.png/b": false, "/a/b.png.txt": false, "/a/b.png~": false,
	} {
		if got := KnownName(path); got != want {
			t.Errorf("KnownName(%q) = %v, want %v", path, got, want)
		}
	}
}
