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
)

// The paths of so many objects do not fit on one command line of tar's.
func TestReadLFSWithEachTar(t *testing.T) {
	const objects = 2500
	dir := t.TempDir()
	if err := exec.Command(need(t, "git"), "init", "--quiet", "--template=", dir).Run(); err != nil {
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
			if err := os.Symlink(need(t, tool), bin+"/tar"); err != nil {
				t.Fatal(err)
			}
			pipe := func(ctx context.Context, stdin io.Reader, stdout io.Writer, argv ...string) error {
				cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
				cmd.Env, cmd.Stdin, cmd.Stdout = []string{"HOME=" + bin, "PATH=" + bin + ":" + os.Getenv("PATH")}, stdin, stdout
				return cmd.Run()
			}
			right := 0
			err := ReadLFS(t.Context(), pipe, dir, wanted, func(object LFSObject, content io.Reader) error {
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
	pipe := func(_ context.Context, _ io.Reader, stdout io.Writer, _ ...string) error {
		io.WriteString(stdout, "over\n")
		archive := tar.NewWriter(stdout)
		_ = archive.WriteHeader(&tar.Header{Name: "../../" + object.Path()})
		_ = archive.Close()
		return nil
	}
	err := ReadLFS(t.Context(), pipe, ".", []LFSObject{object}, func(LFSObject, io.Reader) error { return nil })
	if err == nil || !strings.Contains(err.Error(), "not asked for") {
		t.Errorf("got %v", err)
	}
}
