package textfile

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"
)

func TestDecode(t *testing.T) {
	const want = "A=é😀\nB=2\n"
	for _, mark := range []string{"", "\ufeff"} {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			text := mark + strings.ReplaceAll(want, "\n", end)
			little, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(text)))
			big, _ := binary.Append(nil, binary.BigEndian, utf16.Encode([]rune(text)))
			for _, data := range [][]byte{[]byte(text), little, big} {
				if got, err := decode(data); got != want {
					t.Errorf("decode(%q) = %q, %v", data, got, err)
				}
			}
		}
	}
	if got, err := decode([]byte("\xff\xfeA\x00=")); err == nil {
		t.Errorf("half a UTF-16 character reads as %q", got)
	}
}
