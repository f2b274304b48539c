package git

import (
	"archive/tar"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"aid/launch/internal/remote"
	"aid/testscripts/needs"
)

// The paths of so many objects do not fit on one command line of tar's.
func TestReadLFSWithEachTar(t *testing.T) {
	const objects = 2500
	dir := t.TempDir()
	if err := exec.Command(needs.Program(t, "git"), "init", "--quiet", "--template=", dir).Run(); err != nil {
		t.Fatal(err)
	}
	if err := os.MkdirAll(dir+"/.git/lfs/objects/00/00", 0o700); err != nil {
		t.Fatal(err)
	}
	wanted := []LFSObject{LFSObject(strings.Repeat("f", 64))} // which is not there
	for i := range objects {
		object := LFSObject(fmt.Sprintf("%064d", i))
		wanted = append(wanted, object)
		if err := os.WriteFile(dir+"/.git/lfs/objects/"+object.Path(), []byte(object), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, tool := range []string{"tar", "busybox"} {
		t.Run(tool, func(t *testing.T) {
			bin := t.TempDir()
			if err := os.Symlink(needs.Program(t, tool), bin+"/tar"); err != nil {
				t.Fatal(err)
			}
			run := func(ctx context.Context, job remote.Command) error {
				cmd := exec.CommandContext(ctx, job.Argv[0], job.Argv[1:]...)
				cmd.Env, cmd.Stdin, cmd.Stdout = []string{"HOME=" + bin, "PATH=" + bin + ":" + os.Getenv("PATH")}, job.Stdin, job.Stdout
				return cmd.Run()
			}
			right := 0
			err := ReadLFS(t.Context(), remote.RunnerFunc(run), dir, wanted, func(object LFSObject, content io.Reader) error {
				text, err := io.ReadAll(content)
				if LFSObject(text) == object {
					right++
				}
				return err
			})
			if err != nil || right != objects {
				t.Errorf("got %d objects, and %v", right, err)
			}
		})
	}
}

func TestReadLFSTakesOnlyWhatWasAskedFor(t *testing.T) {
	object := LFSObject(strings.Repeat("a", 64))
	run := func(_ context.Context, job remote.Command) error {
		io.WriteString(job.Stdout, "over\n")
		archive := tar.NewWriter(job.Stdout)
		_ = archive.WriteHeader(&tar.Header{Name: "../../" + object.Path()})
		_ = archive.Close()
		return nil
	}
	err := ReadLFS(t.Context(), remote.RunnerFunc(run), ".", []LFSObject{object}, func(LFSObject, io.Reader) error { return nil })
	if err == nil || !strings.Contains(err.Error(), "not asked for") {
		t.Errorf("got %v", err)
	}
}
