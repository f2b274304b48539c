package procs

import (
	"encoding/binary"
	"slices"
	"strings"
)

// parseProcArgs reads macOS's answer to the sysctl KERN_PROCARGS2. That is argc, then
// strings that end in NUL: the program's path with padding, argv, the environment, and
// the kernel's words for the C library. Those start with pfz=, unless they have been wiped.
func parseProcArgs(data []byte) (argv, environ []string) {
	if len(data) < 4 {
		return nil, nil
	}
	argc := int(binary.NativeEndian.Uint32(data))
	_, rest, _ := strings.Cut(string(data[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	if len(words) <= argc {
		return nil, nil
	}
	argv, environ = words[:argc:argc], words[argc:]
	if end := slices.IndexFunc(environ, func(word string) bool { return word == "" || strings.HasPrefix(word, "pfz=0x") }); end >= 0 {
		environ = environ[:end]
	}
	return argv, environ
}
