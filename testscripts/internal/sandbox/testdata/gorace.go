package main

import (
	"os"
	"syscall"
)

// The keeper starts with no environment and no stderr, so its race reports would
// be lost. The detector reads its options only at exec, hence another one.
func init() {
	if self, err := os.Executable(); err == nil && os.Getenv("GORACE") == "" {
		panic(syscall.Exec(self, os.Args, append(os.Environ(), "OPTIONS")))
	}
}
