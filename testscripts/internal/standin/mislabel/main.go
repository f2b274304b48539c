// Mislabel tries to name the agent claude in one of the ways that do not work,
// prints what it then believes, and waits for the end of its input.
//
//	mislabel setenv|append
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"syscall"
)

func main() {
	switch os.Args[len(os.Args)-1] {
	case "setenv":
		os.Setenv("HERDR_AGENT", "claude")
	case "append":
		self, _ := os.Executable()
		log.Fatal(syscall.Exec(self, os.Args[:1], append(os.Environ(), "HERDR_AGENT=claude")))
	}
	fmt.Println("labelled", os.Getenv("HERDR_AGENT"))
	_, _ = io.Copy(io.Discard, os.Stdin) // a hang-up is an end too
}
