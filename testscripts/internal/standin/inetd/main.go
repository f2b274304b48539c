// Command inetd runs a program for each connection to the listener that it inherits as
// file 3, with that connection as the program's stdin and stdout.
//
//	inetd PROGRAM ARG...
package main

import (
	"log"
	"net"
	"os"
	"os/exec"
)

func main() {
	inherited := os.NewFile(3, "listener")
	listener, err := net.FileListener(inherited)
	if err != nil {
		log.Fatal(err)
	}
	inherited.Close()
	log.Print("Server listening") // the words of sshd, which the sandbox waits for
	for {
		conn, err := listener.Accept()
		if err != nil {
			log.Fatal(err)
		}
		socket, err := conn.(*net.TCPConn).File()
		if err != nil {
			log.Fatal(err)
		}
		cmd := exec.Command(os.Args[1], os.Args[2:]...)
		cmd.Stdin, cmd.Stdout = socket, socket
		if err := cmd.Start(); err != nil {
			log.Fatal(err)
		}
		socket.Close()
		conn.Close()
		go cmd.Wait() //nolint:errcheck // the program has a log of its own
	}
}
