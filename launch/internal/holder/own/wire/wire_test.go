package wire

import "testing"

// A holder that has run since this version was released still prints just this.
func TestVersion1(t *testing.T) {
	const printed = "echo of a key\x1edl-holder 1 4096 3\nabcrest"
	if h, rest, ok, err := CutHeader([]byte(printed)); !ok || h != (Header{Offset: 4096, Picture: 3}) || string(rest) != "abcrest" {
		t.Errorf("got %+v, %q, %v, %v", h, rest, ok, err)
	}
	if got := string(Header{Offset: 4096, Picture: 3}.Bytes()); got != "\x1edl-holder 1 4096 3\n" {
		t.Errorf("got %q", got)
	}
}

func FuzzCutHeader(f *testing.F) {
	for _, seed := range []string{"\x1edl-holder 1 0 0\n", "x\x1edl-holder 1 7 2 more\nab", "\x1edl-holder 2 0 0\n", "\x1edl-holder 1 -1 0\n"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, printed []byte) {
		h, _, ok, _ := CutHeader(printed)
		if !ok {
			return
		}
		if again, _, _, _ := CutHeader(h.Bytes()); again != h || h.Offset < 0 || h.Picture < 0 || h.Picture > MaxPicture {
			t.Fatalf("%q gives %+v, and that gives %+v", printed, h, again)
		}
		for n := range printed {
			if early, _, ok, err := CutHeader(printed[:n]); err != nil || ok && early != h {
				t.Fatalf("%q gives %+v, but its first %d bytes give %+v, %v", printed, h, n, early, err)
			}
		}
	})
}
