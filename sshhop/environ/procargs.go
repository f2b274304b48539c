package environ

import (
	"encoding/binary"
	"slices"
	"strings"
)

// ParseProcArgs reads macOS's answer to the sysctl KERN_PROCARGS2. That is argc, then
// strings that end in NUL: the program's path with padding, argv, the environment, and
// the kernel's words for the C library. Those start with pfz=, unless they have been wiped.
func ParseProcArgs(data []byte) (argv, variables []string) {
	if len(data) < 4 {
		return nil, nil
	}
	argc := int(binary.NativeEndian.Uint32(data))
	_, rest, _ := strings.Cut(string(data[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	if len(words) <= argc {
		return nil, nil
	}
	argv, variables = words[:argc:argc], words[argc:]
	if end := slices.IndexFunc(variables, func(word string) bool { return word == "" || strings.HasPrefix(word, "pfz=0x") }); end >= 0 {
		variables = variables[:end]
	}
	return argv, variables
}
