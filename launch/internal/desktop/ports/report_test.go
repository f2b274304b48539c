package ports

import (
	"context"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"aid/sshhop"
	"aid/testscripts/needs"
)

func TestParseListener(t *testing.T) {
	for line, want := range map[string]string{
		"proc 0100007F:0BB8 7":                         "127.0.0.1:3000",
		"proc 0200007F:0BB8 7":                         "127.0.0.2:3000",
		"proc 00000000:0BB8 7":                         "localhost:3000",
		"proc 00000000000000000000000000000000:0BB8 7": "localhost:3000",
		"proc 00000000000000000000000001000000:0BB8 7": "[::1]:3000",
		"proc 0000000000000000FFFF00000100007F:0BB8 7": "127.0.0.1:3000",
		"lsof *:3000 0xab":                             "localhost:3000",
		"lsof [::1]:3000 0xab":                         "[::1]:3000",
		"lsof [::1%a:b/c]:3000 0xab":                   "[::1]:3000",
		"proc 010200C0:0BB8 7":                         "", // 192.0.2.1
		"proc 0100007F:0000 7":                         "",
		"proc 0100007F:10000 7":                        "",
		"proc 00007F:0BB8 7":                           "",
		"lsof /run/a.sock:3000 7":                      "",
		"other 0100007F:0BB8 7":                        "",
	} {
		if l, ok := parseListener(line); ok != (want != "") || ok && l.String() != want {
			t.Errorf("%q gave %v, %v; want %q", line, l, ok, want)
		}
	}
}

func TestNoReportLeadsBeyondLoopback(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"", "0100007F", "00000000", "FFFF0000", "010200C0", "*", "[::1]", "[::1%", "]", "127.0.0.1", "192.0.2.1", ":", "/", "0BB8", "\x1b"}
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	accepted := 0
	for range 20000 {
		line := pick("proc ", "lsof ") + pick(pieces...) + pick(pieces...) + pick(pieces...) + pick(":3000", ":0", ":") + " 1"
		if l, ok := parseListener(line); ok {
			accepted++
			if l.Port == 0 || l.Addr.IsValid() && !l.Addr.IsLoopback() || l.Addr.Zone() != "" {
				t.Fatalf("%q gave %v", line, l)
			}
		}
	}
	if accepted == 0 {
		t.Error("no line was accepted")
	}
}

// toolFolder returns a PATH that holds only the tools that the scripts may use.
func toolFolder(t *testing.T, shell string) string {
	dir := t.TempDir()
	for _, name := range []string{"sh", "sed", "id", "cat", "sleep"} {
		program := name
		if name == "sh" || shell == "busybox" {
			program = shell
		}
		if err := os.Symlink(needs.Program(t, program), filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("still waiting for " + what)
		}
	}
}

// The servers listen on 127.0.0.2, which leaves their ports free on 127.0.0.1 as if they were elsewhere.
func TestWatcher(t *testing.T) {
	needs.Linux(t, "macOS has no address 127.0.0.2")
	for _, shell := range []string{"dash", "bash", "busybox"} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			tools, dir, ports := toolFolder(t, shell), t.TempDir(), freePorts(2)
			sh := filepath.Join(tools, "sh")
			old := listen(t, "127.0.0.2", ports[0])
			baseline := exec.CommandContext(t.Context(), sh, "-c", Baseline()+" >ports.v1")
			baseline.Dir, baseline.Env = dir, []string{"PATH=" + tools}
			if out, err := baseline.CombinedOutput(); err != nil || len(out) > 0 {
				t.Fatalf("%v: %s", err, out)
			}
			early := listen(t, "127.0.0.2", ports[1])

			local, err := sshhop.New(t.Context(), sshhop.Destination{Local: true}, sshhop.Options{Environ: []string{"PATH=/usr/bin:/bin"}})
			if err != nil {
				t.Fatal(err)
			}
			defer local.Close()
			table, hop := newFakeTable()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			var watcher *sshhop.Process
			ended := make(chan error)
			go func() {
				ended <- table.Watch(ctx, func(ctx context.Context, cmd sshhop.Command, streams sshhop.Streams) (_ *sshhop.Process, err error) {
					cmd.Argv[0], cmd.Dirs, cmd.Env = sh, []string{dir}, []string{"PATH=" + tools}
					watcher, err = local.Start(ctx, cmd, streams)
					return watcher, err
				})
			}()
			forwarded := func(port uint16) bool {
				return slices.Contains(hop.specs(""), fmt.Sprintf("127.0.0.1:%d:127.0.0.2:%[1]d", port))
			}

			eventually(t, "the server that started before the watcher", func() bool { return forwarded(ports[1]) })
			if forwarded(ports[0]) {
				t.Error("a port of the baseline is forwarded")
			}
			_, _ = old.Close(), early.Close()
			eventually(t, "the release", func() bool { return !forwarded(ports[1]) })
			listen(t, "127.0.0.2", ports[0])
			eventually(t, "the restarted server", func() bool { return forwarded(ports[0]) })

			cancel()
			if err := <-ended; err != nil || forwarded(ports[0]) {
				t.Errorf("Watch gave %v, and left %q", err, hop.specs(""))
			}
			if status, err := watcher.Wait(); status != 0 || err != nil {
				t.Errorf("the watcher ended with %d, %v", status, err)
			}
		})
	}
}

func TestListenersAreTheAccountsOwn(t *testing.T) {
	port := freePorts(1)[0]
	listen(t, "127.0.0.1", port)
	for _, tool := range []string{"proc", "lsof"} {
		t.Run(tool, func(t *testing.T) {
			if tool == "lsof" {
				needs.Program(t, "lsof") // it prints the same columns as on macOS
			} else {
				needs.Linux(t, "/proc")
			}
			for uid, want := range map[int]bool{os.Getuid(): true, os.Getuid() + 4321: false} {
				out, _ := exec.CommandContext(t.Context(), "sh", "-c", fmt.Sprintf("%s\nuid=%d\n%s_listeners", listenersScript, uid, tool)).Output()
				found := false
				for line := range strings.Lines(string(out)) {
					l, _ := parseListener(line)
					found = found || l.Port == port
				}
				if found != want {
					t.Errorf("for uid %d it printed:\n%s", uid, out)
				}
			}
		})
	}
}

func TestWatcherIsSilentWhileNothingChanges(t *testing.T) {
	t.Parallel()
	// The third look removes the folder, which ends the watcher.
	const listeners = `listeners() { echo same; echo >>looks; [ $(wc -l <looks) -lt 4 ] || rm -r "$PWD"; }`
	cmd := exec.CommandContext(t.Context(), "sh", "-c", listeners+"\n"+watchScript)
	cmd.Dir = t.TempDir()
	if _, err := cmd.StdinPipe(); err != nil {
		t.Fatal(err)
	}
	if out, err := cmd.Output(); string(out) != "same\n.\nsame\n.\n" || err != nil {
		t.Errorf("it printed %q, and ended with %v", out, err)
	}
}

// procLine spells a listener as a little-endian kernel does.
func procLine(address netip.AddrPort, id string) string {
	line := "proc "
	for word := range slices.Chunk(address.Addr().AsSlice(), 4) {
		line += fmt.Sprintf("%08X", binary.LittleEndian.Uint32(word))
	}
	return fmt.Sprintf("%s:%04X %s", line, address.Port(), id)
}

func TestReportsListWhatLoopbackReaches(t *testing.T) {
	hosts := []struct{ listens, target string }{
		{"0.0.0.0", "localhost"},
		{"[::]", "localhost"},
		{"127.0.0.1", "127.0.0.1"},
		{"127.1.2.3", "127.1.2.3"},
		{"[::1]", "[::1]"},
		{"[::ffff:127.0.0.1]", "127.0.0.1"},
		{"192.0.2.127", ""},
		{"[2001:db8::1]", ""},
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var output, want, got strings.Builder
		for id := range random.IntN(20) {
			host, port := hosts[random.IntN(len(hosts))], 1+random.IntN(65535)
			address := netip.MustParseAddrPort(fmt.Sprint(host.listens, ":", port))
			fmt.Fprintln(&output, []string{procLine(address, fmt.Sprint(id)), fmt.Sprint("lsof ", address, " ", id)}[random.IntN(2)])
			if host.target != "" {
				fmt.Fprintf(&want, "%s:%d %d,", host.target, port, id)
			}
		}
		output.WriteString(".\nlsof *:1 unfinished\n")
		err := readReports(iotest.OneByteReader(strings.NewReader(output.String())), func(list []listener) {
			for _, l := range list {
				fmt.Fprintf(&got, "%v %s,", l.Target, l.id)
			}
		})
		if err != nil || got.String() != want.String() {
			t.Fatalf("%q: got %q, %v; want %q", &output, &got, err, &want)
		}
	}
}
