// Command bsd-host starts a login on the host bsd, and is ps, lsof and netstat there. See package bsdhost.
package main

import (
	"fmt"
	"os"
	"path/filepath"

	"aid/testscripts/internal/bsdhost"
)

func main() {
	status, err := bsdhost.Main(os.Args)
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", filepath.Base(os.Args[0]), err)
	}
	os.Exit(status)
}
