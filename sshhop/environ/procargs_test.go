package environ

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func procArgs(argc int, text string) []byte {
	return append(binary.NativeEndian.AppendUint32(nil, uint32(argc)), strings.ReplaceAll(text, "|", "\x00")...)
}

func TestParseProcArgs(t *testing.T) {
	for name, tc := range map[string]struct {
		data          []byte
		argv, environ []string
	}{
		"no answer":            {},
		"no padding":           {procArgs(1, "/bin/dl|dl|A=1|"), []string{"dl"}, []string{"A=1"}},
		"a hint twice":         {procArgs(1, "/dl||||dl|HERDR_AGENT=a|HERDR_AGENT=b|||"), []string{"dl"}, []string{"HERDR_AGENT=a", "HERDR_AGENT=b"}},
		"a hint as argument":   {procArgs(3, "/dl||dl||HERDR_AGENT=a|A=1|"), []string{"dl", "", "HERDR_AGENT=a"}, []string{"A=1"}},
		"the kernel's words":   {procArgs(1, "/dl||dl|A=1|pfz=0xfff|stack_guard=0x1|"), []string{"dl"}, []string{"A=1"}},
		"those words, wiped":   {procArgs(1, "/dl||dl|A=1||||||executable_file=0x1,0x2|"), []string{"dl"}, []string{"A=1"}},
		"a hidden environment": {procArgs(2, "/bin/sleep|||sleep|600|"), []string{"sleep", "600"}, nil},
		"cut short":            {data: procArgs(3, "/bin/sleep|||sleep|600")},
		"a negative count":     {data: procArgs(-1, "/dl|dl|")},
	} {
		if argv, environ := ParseProcArgs(tc.data); !slices.Equal(argv, tc.argv) || !slices.Equal(environ, tc.environ) {
			t.Errorf("%s: the arguments are %q, and the environment is %q", name, argv, environ)
		}
	}
}

func TestParseProcArgsAtRandom(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 2))
	words := func(first string, pieces ...string) []string {
		list := []string{first}
		for range random.IntN(6) {
			list = append(list, pieces[random.IntN(len(pieces))])
		}
		return list
	}
	for range 500 {
		argv, environ := words("dl", "", "A=1", "pfz=0x1", "\xff\n"), words("B=", "A=1", "C=\n", "odd")
		padding := func() string { return strings.Repeat("|", 1+random.IntN(8)) }
		data := procArgs(len(argv), "/bin/dl"+padding()+strings.Join(slices.Concat(argv, environ), "|")+padding()+"pfz=0x2|")
		if gotArgv, gotEnviron := ParseProcArgs(data); !slices.Equal(gotArgv, argv) || !slices.Equal(gotEnviron, environ) {
			t.Fatalf("%q gives %q and %q", data, gotArgv, gotEnviron)
		}
		ParseProcArgs(data[:random.IntN(len(data))]) // must not panic
	}
}
