// Herdr-probe prints the agent that herdr would see in a pane, or "none".
//
//	herdr-probe PID
//
// PID is the pane's shell. The rules are those of herdr 0.8.2.
package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"strconv"

	"aid/testscripts/internal/herdr"
	"aid/testscripts/internal/procs"
)

func main() {
	log.SetFlags(0)
	if os.Geteuid() == 0 {
		log.Fatal("herdr-probe: root can read environments that herdr cannot")
	}
	pid, _ := strconv.Atoi(os.Args[len(os.Args)-1])
	shell, ok := procs.Find(pid)
	if !ok {
		log.Fatal("herdr-probe: no such process")
	}
	fmt.Println(cmp.Or(herdr.Detect(shell.Foreground), "none"))
}
