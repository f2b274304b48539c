package bsdhost

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/rpc"
	"os"
	"os/exec"
	"strings"
)

// kernelPrograms are those that need /proc on Linux, and not on a Mac.
var kernelPrograms = []string{"ps", "lsof", "netstat"}

// Kernel answers for kernelPrograms, from outside the namespace.
type Kernel struct{}

// Query is one run of such a program.
type Query struct {
	Program   string
	Args, Env []string
}

// Answer is what the program prints, and its exit status.
type Answer struct {
	Stdout, Stderr []byte
	Status         int
}

// Listen serves a Kernel on a Unix socket, until it is closed.
func Listen(socket string) (io.Closer, error) {
	server := rpc.NewServer()
	if err := server.Register(Kernel{}); err != nil {
		return nil, err
	}
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return nil, err
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go server.ServeConn(conn)
		}
	}()
	return listener, nil
}

// Run answers a query.
func (Kernel) Run(q Query, a *Answer) (err error) {
	switch {
	case q.Program == "ps":
		*a, err = ps(q.Args)
	case q.Program == "lsof":
		*a, err = run("/usr/bin/lsof", q.Args, q.Env)
	case strings.Join(q.Args, " ") == "-an -f unix":
		// Like netstat's, these lines end in the socket's path. The other columns differ.
		a.Stdout, err = os.ReadFile("/proc/net/unix")
	default:
		err = errors.New("only -an -f unix is imitated")
	}
	return err
}

func run(program string, args, env []string) (Answer, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = "/", env, &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		return Answer{}, err
	}
	return Answer{stdout.Bytes(), stderr.Bytes(), cmd.ProcessState.ExitCode()}, nil
}

// ask has the Kernel answer a query, and prints the answer.
func ask(q Query) (status int, err error) {
	client, err := rpc.Dial("unix", kernelSocket)
	if err != nil {
		return 1, err
	}
	defer client.Close()
	var a Answer
	if err := client.Call("Kernel.Run", q, &a); err != nil {
		return 1, err
	}
	_, outErr := os.Stdout.Write(a.Stdout)
	_, errErr := os.Stderr.Write(a.Stderr)
	return a.Status, errors.Join(outErr, errErr)
}
