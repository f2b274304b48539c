// Package bsdhost makes Linux look like a Mac to the commands of a login. They run in a
// mount namespace, where /proc is covered and /usr/bin is replaced. On a Mac, ps, lsof
// and netstat ask the kernel. Here they ask a [Kernel], which runs outside the namespace.
package bsdhost

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"aid/testscripts/internal/procs"
	"aid/testscripts/needs"
)

// Inside the namespace, what is covered stays reachable under these names.
const (
	realProc     = procs.MovedProc
	realBin      = "/proc/.linux/bin"
	kernelSocket = "/proc/.linux/kernel"
)

// LinuxOnly are programs of Debian that some or all of the supported versions of macOS lack.
const LinuxOnly = `b2sum base32 basenc busybox chrt findmnt flock free gawk getent hostnamectl ionice ip loginctl lsb_release lscpu
	mawk md5sum mountpoint nawk nproc nsenter numfmt pidof prlimit pstree pwdx realpath setpriv setsid sha1sum sha256sum sha512sum
	shred shuf ss stdbuf systemctl systemd-run tac taskset timeout truncate unshare watch wget xdg-open`

// ErrNoNamespace means that this machine does not let the user make a mount namespace.
var ErrNoNamespace = errors.New("the host bsd needs Linux, a merged /usr, and a mount namespace")

// Available says what this machine lacks for the imitation, if anything.
var Available = sync.OnceValue(func() error {
	if err := needs.CheckLinux("a mount namespace imitates a Mac"); err != nil {
		return err
	}
	probe := append(unshare(), "true")
	if out, err := exec.Command(probe[0], probe[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %w: %s", ErrNoNamespace, err, out)
	}
	if bin, _ := filepath.EvalSymlinks("/bin"); bin != "/usr/bin" {
		return ErrNoNamespace
	}
	var lack error
	for _, name := range []string{"bsdtar", "original-awk", "ps", "lsof"} {
		_, err := exec.LookPath("/usr/bin/" + name)
		lack = errors.Join(lack, err)
	}
	return lack
})

func unshare() []string {
	if os.Geteuid() == 0 {
		return []string{"/usr/bin/unshare", "--mount"}
	}
	return []string{"/usr/bin/unshare", "--mount", "--map-current-user", "--keep-caps"}
}

// LinkPrograms makes the folder bin, which takes the place of /usr/bin.
// standIn is the path of the program that calls [Main], and bash becomes sh.
func LinkPrograms(bin, standIn, bash string) error {
	entries, err := os.ReadDir("/usr/bin")
	if err != nil {
		return err
	}
	if bash, err = exec.LookPath(bash); err != nil {
		return err
	}
	if bash, err = filepath.EvalSymlinks(bash); err != nil {
		return err
	}
	if name, covered := strings.CutPrefix(bash, "/usr/bin/"); covered {
		bash = realBin + "/" + name
	}
	targets := map[string]string{}
	for _, entry := range entries {
		// A link keeps its text, which may be relative to /usr/bin.
		if targets[entry.Name()], err = os.Readlink("/usr/bin/" + entry.Name()); err != nil {
			targets[entry.Name()] = realBin + "/" + entry.Name()
		}
	}
	for name := range strings.FieldsSeq(LinuxOnly) {
		delete(targets, name)
	}
	targets["sh"] = bash
	targets["tar"], targets["awk"] = "bsdtar", "original-awk"
	for _, name := range kernelPrograms {
		targets[name] = standIn
	}
	err = os.Mkdir(bin, 0o755)
	for name, target := range targets {
		err = errors.Join(err, os.Symlink(target, filepath.Join(bin, name)))
	}
	return err
}

// Wrapper returns the start of a command line that runs a program on the imitated host.
// The program's path and its whole argv follow. socket is where a [Kernel] listens.
func Wrapper(bin, standIn, socket string) []string {
	return slices.Concat(unshare(), []string{standIn, bin, socket})
}

// Main is the stand-in. Under the name of one of kernelPrograms it is that program, and otherwise the [Wrapper].
func Main(argv []string) (status int, err error) {
	if name := filepath.Base(argv[0]); slices.Contains(kernelPrograms, name) {
		return ask(Query{Program: name, Args: argv[1:], Env: os.Environ()})
	}
	if len(argv) < 5 {
		return 2, errors.New("usage: bsd-host BIN SOCKET PROGRAM ARGV")
	}
	return 126, enter(argv[1], argv[2], argv[3], argv[4:])
}
