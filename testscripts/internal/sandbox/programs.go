package sandbox

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"aid/testscripts/internal/bsdhost"
)

//go:embed testdata/gorace.go
var goraceSource string

// Programs is a folder of everything that a sandbox can run:
//
//	bin       aid and dl
//	standins  the programs under testscripts/internal/standin
//	engines   the stand-in for devpod and Devsy, which is on no PATH
//	system    links to the system's tools, less ssh and those with stand-ins
//	ssh       a link to ssh
//	bsd       what the host bsd has as /usr/bin
//	template  a template for git init, without the sample hooks
type Programs struct{ Dir string }

// Build compiles aid, dl and the stand-ins into a new temporary folder.
func Build(race bool) (Programs, error) {
	dir, err := newFolder("", "dl-programs")
	if err != nil {
		return Programs{}, err
	}
	p := Programs{dir}
	if err := p.build(race); err != nil {
		return Programs{}, errors.Join(err, p.Remove())
	}
	return p, nil
}

// Bin is the path of aid or dl.
func (p Programs) Bin(name string) string { return filepath.Join(p.Dir, "bin", name) }

// StandIn is the path of a stand-in.
func (p Programs) StandIn(name string) string { return filepath.Join(p.Dir, "standins", name) }

// Engine is the path of the stand-in for devpod or devsy.
func (p Programs) Engine(name string) string { return filepath.Join(p.Dir, "engines", name) }

// GitTemplate is the path of the template for git init.
func (p Programs) GitTemplate() string { return filepath.Join(p.Dir, "template") }

// Remove deletes the folder. It fails if a process that no sandbox gave a place
// for race reports, such as a keeper, has made one.
func (p Programs) Remove() error {
	return errors.Join(raceReports(p.Dir), os.RemoveAll(p.Dir))
}

func (p Programs) build(race bool) error {
	overlay, err := p.writeOverlay(race)
	if err != nil {
		return err
	}
	flags := []string{"-overlay", overlay}
	if race {
		flags = append(flags, "-race")
	}
	return errors.Join(
		goBuild(p.Bin(""), "aid/cmd/...", flags...),
		goBuild(p.StandIn(""), "aid/testscripts/internal/standin/..."),
		p.moveEngines(),
		p.linkTools(runtime.GOOS, "/"),
		p.linkBSDTools(),
		os.MkdirAll(p.GitTemplate()+"/hooks", 0o755),
		os.MkdirAll(p.GitTemplate()+"/info", 0o755),
		os.WriteFile(p.GitTemplate()+"/info/exclude", nil, 0o644),
		os.Chmod(p.Dir, 0o755),
	)
}

func (p Programs) bsdBin() string { return filepath.Join(p.Dir, "bsd") }

func (p Programs) linkBSDTools() error {
	if BSD.Available() == nil {
		return bsdhost.LinkPrograms(p.bsdBin(), p.StandIn("bsd-host"), testBash())
	}
	return nil
}

// moveEngines lets a script choose which engines are installed.
func (p Programs) moveEngines() error {
	return errors.Join(os.Mkdir(p.Engine(""), 0o755), os.Rename(p.StandIn("devpod"), p.Engine("devpod")), os.Symlink("devpod", p.Engine("devsy")))
}

// goBuild has the flags of make build, so that the two and the releases share Go's cache.
func goBuild(dir, packages string, flags ...string) error {
	cmd := exec.Command("go", slices.Concat([]string{"build", "-trimpath", "-ldflags=-s -w", "-o", dir + "/"}, flags, []string{packages})...)
	if !slices.Contains(flags, "-race") {
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go build %s: %w\n%s", packages, err, out)
	}
	return nil
}

// writeOverlay adds files to dl for this build alone: the holder for this
// machine, and for the race detector testdata/gorace.go.
func (p Programs) writeOverlay(race bool) (string, error) {
	holders := filepath.Join(p.Dir, "holders")
	overlay := filepath.Join(holders, "overlay.json")
	pack := exec.Command("go", "run", "-trimpath", "aid/launch/internal/holder/own/builds/pack", holders, runtime.GOOS+"-"+runtime.GOARCH)
	pack.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := pack.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the holder: %w\n%s", err, out)
	}
	if !race {
		return overlay, nil
	}

	dlDir, err := exec.Command("go", "list", "-f", "{{.Dir}}", "aid/cmd/dl").Output()
	if err != nil {
		return "", fmt.Errorf("go list: %w", err)
	}
	var index struct{ Replace map[string]string }
	text, err := os.ReadFile(overlay)
	if err = errors.Join(err, json.Unmarshal(text, &index)); err != nil {
		return "", err
	}
	source, reports := filepath.Join(p.Dir, "gorace.go"), filepath.Join(p.Dir, "races")
	index.Replace[filepath.Join(strings.TrimSpace(string(dlDir)), "gorace.go")] = source
	text, err = json.Marshal(index)
	return overlay, errors.Join(err,
		os.WriteFile(source, []byte(strings.Replace(goraceSource, "OPTIONS", raceOptions(p.Dir), 1)), 0o644),
		os.WriteFile(overlay, text, 0o644),
		os.Mkdir(reports, 0o777), os.Chmod(reports, 0o777),
	)
}

// raceOptions sends reports to files under dir, where they cannot go unseen.
func raceOptions(dir string) string {
	return "GORACE=atexit_sleep_ms=0 log_path=" + filepath.Join(dir, "races", "report")
}

func raceReports(dir string) error {
	files, err := filepath.Glob(filepath.Join(dir, "races", "report.*"))
	for _, file := range files {
		report, _ := os.ReadFile(file)
		err = errors.Join(err, fmt.Errorf("the race detector reports:\n%s", report))
	}
	return err
}
