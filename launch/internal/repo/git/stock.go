package git

import (
	"archive/tar"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"aid/launch/internal/remote"
)

// LFSStock lists the Git LFS objects that a copy is to have, in the order of their ids.
type LFSStock []LFSItem

// LFSItem is an object, and its size.
type LFSItem struct {
	Object LFSObject
	Size   int64
}

// Digest is what State.Stocked is once a copy has s. It is "" if s is empty.
func (s LFSStock) Digest() string {
	if len(s) == 0 {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(s.paths())))
}

func (s LFSStock) paths() string {
	var paths strings.Builder
	for _, item := range s {
		paths.WriteString(item.Object.Path() + "\n")
	}
	return paths.String()
}

var stockLFSJob = job{"stock_lfs", []string{"copy.sh", "stock.sh"}}

// StockLFS sends those objects of stock that none of the repository's copies has, for the next Delivery.
// What a cut leaves whole is not sent again. It fails with the code NoLFS if the workspace has no git-lfs.
func (c Copy) StockLFS(ctx context.Context, r remote.Runner, stock LFSStock, open func(LFSObject) (io.ReadCloser, error)) error {
	s := remote.Start(ctx, r, stockLFSJob.command(c.args(stock.Digest())...))
	defer s.Close()
	s.Say(stock.paths() + "\n")
	answer, err := s.Answer()
	if err != nil {
		return err
	}
	sizes := map[string]string{}
	for _, text := range remote.Fields(answer) {
		size, path, _ := strings.Cut(text, " ")
		sizes[path] = size
	}
	lacking := slices.DeleteFunc(slices.Clone(stock), func(item LFSItem) bool {
		return sizes[item.Object.Path()] == strconv.FormatInt(item.Size, 10)
	})
	if len(lacking) == 0 {
		return nil
	}
	_, err = s.Feed(func(to io.Writer) error {
		if _, err := io.WriteString(to, "tar\n"); err != nil {
			return err
		}
		archive := tar.NewWriter(to)
		for _, item := range lacking {
			if err := item.addTo(archive, open); err != nil {
				return err
			}
		}
		return archive.Close()
	})
	return err
}

func (item LFSItem) addTo(archive *tar.Writer, open func(LFSObject) (io.ReadCloser, error)) error {
	content, err := open(item.Object)
	if err != nil {
		return err
	}
	defer content.Close()
	if err := archive.WriteHeader(&tar.Header{Name: item.Object.Path(), Size: item.Size, Mode: 0o644, Format: tar.FormatGNU}); err != nil {
		return err
	}
	_, err = io.Copy(archive, content)
	return err
}
