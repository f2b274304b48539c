package shlib

import "testing"

func TestCompact(t *testing.T) {
	const script = "# about\n\nf() {\n\t# why\n\techo \"$#\" ${1#x} # kept\n \n}\n"
	if got, want := Compact(script), "f() {\necho \"$#\" ${1#x} # kept\n}\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
