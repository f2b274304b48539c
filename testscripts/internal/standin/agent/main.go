// Agent stands in for a coding agent, under whatever name it is linked to.
//
// It prints how it was started, one fact a line, and then "ready". On a terminal
// it goes on to answer each line with "heard LINE", until "exit N" or EOF.
package main

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/term"

	"aid/testscripts/internal/procs"
)

func main() {
	self, _ := procs.Find(os.Getpid())
	for _, entry := range self.Environ() { // os.Environ hides duplicates
		fmt.Println("env", entry)
	}
	dir, _ := os.Getwd()
	tty := term.IsTerminal(0)
	fmt.Printf("agent %s\nargs %q\ndir %s\npid %d\ntty %t\nready\n",
		filepath.Base(os.Args[0]), os.Args[1:], dir, os.Getpid(), tty)

	for lines := bufio.NewScanner(os.Stdin); tty && lines.Scan(); {
		var status int
		if _, err := fmt.Sscanf(lines.Text(), "exit %d", &status); err == nil {
			os.Exit(status)
		}
		fmt.Println("heard", lines.Text())
	}
}
