// Command dl-holder keeps one command running on a pty while nobody is connected.
// dl carries builds of it, and copies one to a host for its first session there.
// Package wire has its command line.
package main

import (
	"fmt"
	"os"

	"aid/launch/internal/holder/own/daemon"
)

func main() {
	if err := daemon.Main(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "dl-holder:", err)
		os.Exit(1)
	}
}
