// Pack builds the holder for some platforms, and writes an overlay with which go
// build puts those builds into dl.
//
//	go run aid/launch/internal/holder/own/builds/pack DIR linux-amd64 darwin-arm64
//	go build -overlay DIR/overlay.json ./cmd/dl
package main

import (
	"bytes"
	"crypto/sha256"
	"debug/macho"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	root = "aid/launch/internal/holder/own"
	// maxSize is the most that a first session may have to send.
	maxSize = 1_500_000
)

// coldPackages are built without inlining, which makes them smaller. None has a loop over a session's bytes or cells.
var coldPackages = []string{
	"context", "encoding/json", "fmt", "os/...", "path/...", "reflect", "regexp/syntax", "strconv", "internal/strconv", "syscall", "time",
	"github.com/fsnotify/...", "golang.org/x/sys/...",
	"aid/agents", "aid/launch/internal/activity", "aid/launch/internal/typing", "aid/launch/internal/watch", root + "/daemon",
}

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: pack DIR OS-ARCH...")
	}
	dir, err := filepath.Abs(os.Args[1])
	if err == nil {
		err = packAll(dir, os.Args[2:])
	}
	if err != nil {
		log.Fatal("pack: ", err)
	}
}

func packAll(dir string, platforms []string) error {
	source, err := exec.Command("go", "list", "-f", "{{.Dir}}", root+"/builds").Output()
	if err = errors.Join(err, os.MkdirAll(dir, 0o755)); err != nil {
		return err
	}
	var overlay struct{ Replace map[string]string }
	overlay.Replace = map[string]string{}
	for _, platform := range platforms {
		file, name, err := pack(dir, platform)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		overlay.Replace[filepath.Join(strings.TrimSpace(string(source)), "files", name+".gz")] = file
	}
	text, err := json.Marshal(overlay)
	return errors.Join(err, os.WriteFile(filepath.Join(dir, "overlay.json"), text, 0o644))
}

// pack returns the gzipped build for one platform, and the build's name.
func pack(dir, platform string) (file, name string, err error) {
	goos, goarch, _ := strings.Cut(platform, "-")
	program := filepath.Join(dir, platform)
	// With nothing of the checkout in it, a build keeps its digest until its own code changes.
	// The id is fixed, and not empty, since the linker makes from it the UUID that macOS expects of a program.
	args := []string{"build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -buildid=dl-holder", "-o", program}
	for _, pattern := range coldPackages {
		args = append(args, "-gcflags="+pattern+"=-l")
	}
	cmd := exec.Command("go", append(args, root+"/dl-holder")...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch), os.Stderr
	if err := cmd.Run(); err != nil {
		return "", "", err
	}
	data, err := os.ReadFile(program)
	if err != nil {
		return "", "", err
	}
	if goos == "darwin" {
		if err := checkMachO(data); err != nil {
			return "", "", err
		}
	}
	// The program packs machine code 2% smaller than compress/gzip does.
	zip := exec.Command("gzip", "-9n")
	zip.Stdin, zip.Stderr = bytes.NewReader(data), os.Stderr
	packed, err := zip.Output()
	if err == nil && len(packed) > maxSize {
		err = fmt.Errorf("it takes %d bytes, over the limit of %d", len(packed), maxSize)
	}
	return program + ".gz", fmt.Sprintf("%s.%x", platform, sha256.Sum256(data)), errors.Join(err, os.WriteFile(program+".gz", packed, 0o644))
}

// checkMachO fails for a build that macOS might refuse to load: one with no UUID, or for arm64 with no signature.
func checkMachO(data []byte) error {
	const loadUUID, loadSignature = 0x1b, 0x1d
	file, err := macho.NewFile(bytes.NewReader(data))
	if err != nil {
		return err
	}
	has := map[uint32]bool{}
	for _, load := range file.Loads {
		has[file.ByteOrder.Uint32(load.Raw())] = true
	}
	switch {
	case !has[loadUUID]:
		return errors.New("it has no LC_UUID")
	case file.Cpu == macho.CpuArm64 && !has[loadSignature]:
		return errors.New("it has no LC_CODE_SIGNATURE")
	}
	return nil
}
