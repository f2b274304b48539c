package devpod

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"aid/launch/internal/program"
)

// ForwardOf returns the address in workspace id, such as localhost:3000, to which the
// engine is forwarding a port of this machine. It does that by itself for each of the
// devcontainer's forwardPorts, for as long as it is connected. If the port is free, or
// some other program has it, the result is "".
func (c CLI) ForwardOf(ctx context.Context, id string, port int) string {
	built := c.Store.Built(id)
	if built == nil {
		return ""
	}
	for _, target := range built.forwards {
		if !strings.Contains(target, ":") {
			target = "localhost:" + target
		}
		if strings.HasSuffix(target, ":"+strconv.Itoa(port)) && slices.ContainsFunc(c.listeners(ctx, port), func(argv []string) bool {
			return slices.Contains(argv, "--stdio") && argv[len(argv)-1] == id
		}) {
			return target
		}
	}
	return ""
}

// listeners returns the command line of each of the user's processes that listens on a TCP port.
func (c CLI) listeners(ctx context.Context, port int) [][]string {
	if runtime.GOOS == "linux" {
		return listenersInProc(port)
	}
	const script = `for pid in $(PATH=$PATH:/usr/sbin lsof -t -iTCP:"$0" -sTCP:LISTEN); do ps -ww -o args= -p "$pid"; done`
	out, _ := program.Program{Path: "/bin/sh", Environ: c.Program.Environ}.Output(ctx, "-c", script, strconv.Itoa(port))
	var all [][]string
	for line := range strings.Lines(out) {
		all = append(all, strings.Fields(line))
	}
	return all
}

func listenersInProc(port int) [][]string {
	const addressColumn, stateColumn, inodeColumn, listening = 1, 3, 9, "0A"
	var sockets []string
	table, _ := os.ReadFile("/proc/net/tcp") // the engine listens on 127.0.0.1
	for line := range strings.Lines(string(table)) {
		row := strings.Fields(line)
		if len(row) > inodeColumn && row[stateColumn] == listening && strings.HasSuffix(row[addressColumn], fmt.Sprintf(":%04X", port)) {
			sockets = append(sockets, "socket:["+row[inodeColumn]+"]")
		}
	}
	var all [][]string
	descriptors, _ := filepath.Glob("/proc/[0-9]*/fd/*")
	for _, descriptor := range descriptors {
		if target, _ := os.Readlink(descriptor); slices.Contains(sockets, target) {
			argv, _ := os.ReadFile(filepath.Join(descriptor, "../../cmdline"))
			all = append(all, strings.Split(strings.TrimSuffix(string(argv), "\x00"), "\x00"))
		}
	}
	return all
}
