package bsdhost

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/rpc"
	"os"
	"os/exec"
)

// Kernel answers for ps and lsof, from outside the namespace.
type Kernel struct{}

// Query is one run of ps or lsof.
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
	if q.Program == "ps" {
		*a, err = ps(q.Args)
	} else {
		*a, err = run("/usr/bin/lsof", q.Args, q.Env)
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
