package testscripts

import (
	"cmp"
	"net"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"aid/testscripts/internal/procs"
	"aid/testscripts/internal/sandbox"
	"aid/testscripts/internal/sshd"
	"aid/testscripts/internal/terminal"
)

// setUp is one row of the parity suite. It describes a way to the host "it",
// which is an sshd of its own; the sandbox's box serves as the jump host "gate".
// In config and sshd, @W is the work folder, @S a short one, @P the port of it
// and @G that of gate. Scripts have them as $W and so on.
type setUp struct {
	name string
	// script runs first, in @W, after parityTools.
	script string
	// config stands before parityConfig, and sshd is added to the server's.
	config, sshd string
	// dest is the destination, "it" by default.
	dest string
	env  []string
	// agent lists the keys that an ssh-agent holds, and master starts a ControlMaster.
	agent  string
	master bool
	// dialogue alternates a prompt's pattern with the answer.
	dialogue []string
	// remote is a shell line. By default it prints the name of the key that logged in.
	remote string

	// prints is the output that all must agree on. If refused is set instead, all
	// must exit 255 and run nothing, and dl's message must match it.
	prints, refused string
	// after is a script that must succeed after each run.
	after string
	// viaSSH says that dl is to choose the system's ssh by itself.
	viaSSH bool
}

const parityTools = `set -e
key() { n=$1; shift; ssh-keygen -q -t ed25519 -N '' -f "$n" "$@"; }
allow() { echo "environment=\"KEY=$1\" $(cat "$1.pub")" >>authorized; }
known() { echo "$1 $(cat "${2:-host}.pub")"; }
IT="[127.0.0.1]:$P"
`

const parityConfig = `
Host gate
  Port @G
  IdentityFile @W/home/.ssh/id_ed25519
  UserKnownHostsFile @W/home/.ssh/known_hosts
Host *
  HostName 127.0.0.1
  Port @P
  User dev
  UserKnownHostsFile @W/known_hosts
  GlobalKnownHostsFile /dev/null
  KexAlgorithms curve25519-sha256
`

// passwordHash is that of "open sesame".
const passwordHash = "$6$parity$OZqKoYMSn3GlXSH0YYRLxJmM5aQPRoz6HWgeUhXblxBn3LiWp0aVzYlxl9JDHUUeFCSSaw7yfm0JqviyQu.MO0"

// TestParity holds ssh, and dl over each transport, to the outcome of each row. With -short it
// runs only dl, over the transport that dl chooses.
func TestParity(t *testing.T) {
	t.Parallel()
	for _, row := range slices.Concat(configRows, proxyRows, loginRows, hostKeyRows) {
		t.Run(row.name, func(t *testing.T) {
			t.Parallel()
			need(t, "ssh-keygen", "ssh-agent", "ssh-add")
			if strings.Contains(row.sshd, "::1") {
				needIPv6(t)
			}
			p := &parity{T: t, Sandbox: newSandbox(t, sandbox.Native), row: row}
			p.prepare()
			remote := "touch ran; " + cmp.Or(row.remote, `echo "$KEY"`)
			dest := p.fill(cmp.Or(row.dest, "it"))
			if !testing.Short() {
				p.compare("ssh", "-F", p.SSHConfig, "-T", "-o", "RemoteCommand=none", dest, remote)
			}
			log := p.compare("dl", dest, "-v", "-T", "--", "sh", "-c", remote)
			if viaSSH := strings.Contains(log, "/ssh for ") || strings.Contains(log, "borrowing"); viaSSH != row.viaSSH {
				t.Errorf("dl went through ssh: %v, want %v\n%s", viaSSH, row.viaSSH, log)
			}
			if !row.viaSSH && !testing.Short() {
				p.compare("dl", dest, "-T", "--transport", "openssh", "--", "sh", "-c", remote)
			}
		})
	}
}

// needIPv6 skips even in CI, whose containers often have none.
func needIPv6(t *testing.T) {
	l, err := net.Listen("tcp", "[::1]:0")
	if err != nil {
		t.Skip(err)
	}
	check(t, l.Close())
}

type parity struct {
	*testing.T
	*sandbox.Sandbox
	row    setUp
	server *sshd.Server
}

func (p *parity) fill(text string) string {
	return strings.NewReplacer(
		"@W", p.Work, "@S", p.Short, "@P", strconv.Itoa(p.server.Port()), "@G", strconv.Itoa(p.Box.Port()),
	).Replace(text)
}

func (p *parity) sh(script string) {
	p.Helper()
	cmd := p.Command("sh", "-c", p.fill("W='@W' S='@S' P=@P G=@G\n")+parityTools+script)
	if out, err := cmd.CombinedOutput(); err != nil {
		p.Fatalf("%s: %v\n%s", script, err, out)
	}
}

func (p *parity) prepare() {
	p.server = &sshd.Server{
		Program: sshd.System,
		Dir:     p.Short + "/it", HostKey: p.Work + "/host", AuthorizedKeys: p.Work + "/authorized",
		Home: p.Remote, Shell: "/bin/sh", Env: []string{"TMPDIR=" + p.Short + "/remote-tmp"},
		Config: []string{"PermitUserEnvironment yes"},
	}
	p.sh("key host; key id; allow id")
	check(p.T, p.server.Start())
	p.Cleanup(p.server.Stop)
	p.sh("known $IT >known_hosts\n" + p.row.script + "\n[ ! -e known_hosts ] || cp known_hosts known_hosts.first")
	if p.row.sshd != "" {
		if strings.Contains(p.row.sshd, "PasswordAuthentication") {
			p.server.PasswordHash = passwordHash
		}
		p.server.Stop()
		p.server.Config = append(p.server.Config, p.fill(p.row.sshd))
		check(p.T, p.server.Start())
	}

	config := p.row.config + parityConfig
	if !strings.Contains(strings.ToLower(config[:len(p.row.config)]), "identityfile") {
		config += "  IdentityFile @W/id\n"
	}
	check(p.T, os.WriteFile(p.SSHConfig, []byte(p.fill(config)), 0o600))
	for _, pair := range p.row.env {
		p.Env = append(p.Env, p.fill(pair))
	}
	if p.row.agent != "" {
		p.background(p.Short+"/agent", "ssh-agent", "-D", "-a", p.Short+"/agent")
		p.sh("SSH_AUTH_SOCK=$S/agent ssh-add -q " + p.row.agent)
		p.Env = append([]string{"SSH_AUTH_SOCK=" + p.Short + "/agent"}, p.Env...)
	}
	if p.row.master {
		p.background(p.Short+"/master", "ssh", "-F", p.SSHConfig, "-MN", "it")
		p.sh(": >authorized") // now the master is the only way in
	}
}

// background runs a program for the length of the test, and waits for its socket.
func (p *parity) background(socket, name string, args ...string) {
	cmd := p.Command(name, args...)
	check(p.T, cmd.Start())
	p.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	check(p.T, awaitListener(socket))
}

// compare runs one client from the row's first state, checks the outcome, and returns its messages.
func (p *parity) compare(name string, args ...string) string {
	p.Helper()
	p.sh("dl disconnect; rm -f remote/ran known_hosts; [ ! -e known_hosts.first ] || cp known_hosts.first known_hosts")
	status, messages := p.run(p.Command("sh", append([]string{"-c", `exec "$@" </dev/null >out`, "sh", name}, args...)...))
	out, err := os.ReadFile(p.Work + "/out")
	check(p.T, err)
	_, err = os.Stat(p.Remote + "/ran")

	switch got, ran := strings.TrimSpace(string(out)), err == nil; {
	case p.row.refused == "" && (status != 0 || got != p.fill(p.row.prints)):
		p.Errorf("%s %q: status %d and %q, want 0 and %q\n%s", name, args, status, got, p.row.prints, messages)
	case p.row.refused == "":
	case status != 255 && (name != "dl" || status != 2) || ran:
		p.Errorf("%s %q: status %d, command ran: %v; want a refusal\n%s", name, args, status, ran, messages)
	case name == "dl" && !regexp.MustCompile(`(?m)^dl: .*`+p.fill(p.row.refused)+`.*\n(dl: )?hint: `).MatchString(messages):
		p.Errorf("dl %q: want an error with %#q and a hint, got\n%s", args, p.row.refused, messages)
	}
	if p.row.after != "" {
		p.sh(p.row.after)
	}
	return messages
}

// run gives cmd a terminal only if the row has a dialogue.
func (p *parity) run(cmd *exec.Cmd) (status int, messages string) {
	p.Helper()
	if p.row.dialogue == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		out, _ := cmd.CombinedOutput()
		return procs.Status(cmd.ProcessState), string(out)
	}
	term, err := terminal.Start(cmd)
	check(p.T, err)
	defer term.Close()
	for turn := range slices.Chunk(p.row.dialogue, 2) {
		_, err := term.Expect(turn[0])
		check(p.T, err)
		check(p.T, term.Type(turn[1]+"\r"))
	}
	status, err = term.Wait()
	check(p.T, err)
	if strings.Contains(term.Output(), "sesame") {
		p.Errorf("%q showed a secret: %q", cmd.Args, term.Output())
	}
	return status, strings.ReplaceAll(term.Output(), "\r", "")
}
