package textfile

import (
	"encoding/binary"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"
)

// releasedDecode states how the first release read a file, without x/text.
func releasedDecode(data []byte) (text string, ok bool) {
	text = string(data)
	var order binary.ByteOrder
	switch {
	case len(data) < 2:
	case text[:2] == "\xff\xfe", data[0] != 0 && data[1] == 0:
		order = binary.LittleEndian
	case text[:2] == "\xfe\xff", data[0] == 0 && data[1] != 0:
		order = binary.BigEndian
	}
	if order != nil {
		units := make([]uint16, len(data)/2)
		if n, _ := binary.Decode(data, order, units); n != len(data) {
			return "", false
		}
		text = string(utf16.Decode(units))
	}
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	return text, true
}

func TestDecodeReadsWhatTheReleaseRead(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		data := randomFile(random)
		want, ok := releasedDecode(data)
		got, err := decode(data)
		// The one difference is in damaged UTF-16: x/text replaces two stray low
		// surrogates in a row with one U+FFFD, where the release gave two.
		if hasTwoLowSurrogates(data) {
			got, want = replacements.ReplaceAllString(got, "?"), replacements.ReplaceAllString(want, "?")
		}
		if got != want || ok != (err == nil) {
			t.Fatalf("decode(%q) = %q, %v; the release gave %q, %v", data, got, err, want, ok)
		}
	}
}

var replacements = regexp.MustCompile("\ufffd+")

func hasTwoLowSurrogates(data []byte) bool {
	for i := range len(data) - 2 {
		if data[i]&0xfc == 0xdc && data[i+2]&0xfc == 0xdc {
			return true
		}
	}
	return false
}

// randomFile is a short file in UTF-8 or UTF-16, with or without a mark. Some
// hold invalid bytes or stray surrogates, and some are cut short.
func randomFile(random *rand.Rand) []byte {
	pieces := []string{"A", "=", "é", "日", "😀", "\n", "\r", "\r\n", "\ufeff", "\ufffe", "\x00", "\xff", "\xfe", "\xc3"}
	text := []string{"", "\ufeff"}[random.IntN(2)]
	for range random.IntN(12) {
		text += pieces[random.IntN(len(pieces))]
	}
	data := []byte(text)
	if order := []binary.ByteOrder{nil, binary.LittleEndian, binary.BigEndian}[random.IntN(3)]; order != nil {
		units := utf16.Encode([]rune(text))
		if len(units) > 0 && random.IntN(4) == 0 {
			units[random.IntN(len(units))] = uint16(0xd800 + random.IntN(0x800))
		}
		data, _ = binary.Append(nil, order, units)
	}
	if random.IntN(5) == 0 {
		data = data[:random.IntN(len(data)+1)]
	}
	return data
}
