package git

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Partial is what a copy needs to know of a partial clone, in order to lack the same objects.
type Partial struct {
	// Config names the remotes that promise the missing objects, and says whether the checkout is sparse.
	Config []Config
	// Sparse has the lines of a sparse checkout's patterns.
	Sparse []string
}

// Digest is what State.Partial is once a copy has p. It is "" for nil, which stands for a full clone.
func (p *Partial) Digest() string {
	if p == nil {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(p.content())))
}

// orders are the lines for read_orders, in receive.sh.
func (p *Partial) orders() string {
	if p == nil {
		return ""
	}
	return order("partial", p.Digest()) + p.content()
}

func (p *Partial) content() string {
	var orders strings.Builder
	for _, config := range p.Config {
		for _, value := range config.Values {
			orders.WriteString(order("promise", config.Key, value))
		}
	}
	for _, line := range p.Sparse {
		orders.WriteString(order("sparse", line))
	}
	return orders.String()
}

var partialPackJob = job{"export_partial", []string{"pack.sh"}}

// PackPartial writes a pack of what a partial clone has of wants, beyond known. The first of wants is a snapshot. Its files
// are packed wherever they differ from those of base, a tree or a commit, since to know a commit is not to have its files.
func (o Own) PackPartial(ctx context.Context, to io.Writer, wants []string, base string, known Known) error {
	_, err := partialPackJob.download(ctx, o.Runner, strings.Join(wants, "\n")+"\n", func(_ State, pack io.Reader) error {
		_, err := io.Copy(to, pack)
		return err
	}, slices.Concat([]string{base}, known.args())...)
	return err
}
