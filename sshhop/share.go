package sshhop

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"aid/sshhop/internal/keeper"
	"aid/sshhop/internal/pool"
)

const defaultIdle = 10 * time.Minute

// newKeeper names the socket after everything that shapes a connection, so that
// a changed config or a new build finds no keeper and starts its own.
func (c *connector) newKeeper(settings pool.Options) *keeper.Client {
	if keeper.Build() == "" {
		return nil
	}
	key := c.route.Key() + " " + keeper.Build()
	settings.WarmFor = cmp.Or(c.opts.Idle, defaultIdle)
	return &keeper.Client{
		Socket:   filepath.Join(c.opts.RunDir, c.rightsPrefix()+digest(key)[:16]),
		JoinOnly: c.opts.JoinOnly,
		Options:  settings,
		Recipe: func() keeper.Recipe {
			return keeper.Recipe{Route: c.route, Environ: c.helperEnviron(), RunDir: c.opts.RunDir, CanAsk: c.canAsk()}
		},
		MayDial: c.checkDial,
		Ask:     c.ask,
		Step:    c.opts.Step,
	}
}

func socketPrefix(account string) string {
	if account == "" {
		return "keeper-"
	}
	return "keeper-" + digest(account)[:8] + "-"
}

// rightsPrefix starts the socket's name of each keeper that has this hop's account and rights.
func (c *connector) rightsPrefix() string {
	return socketPrefix(c.account()) + digest(c.dest.Rights)[:3] + "-"
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// shared returns the way to the keeper, or nil if the hop's own pool is to be used.
func (c *connector) shared() *keeper.Client {
	if c.permit.isWithdrawn() {
		return nil // the keeper would forward the ssh-agent
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.keeper
}

// Disconnect closes the shared connections to an Account, or to all if that is
// empty. Launches that are running go on, and it returns how many there are.
// It ends [Hop.LendAgent] at once, also for hops that are [Standing].
func Disconnect(runDir, account string) (stillInUse int, err error) {
	return retire(runDir, func(socket string) bool { return strings.HasPrefix(socket, socketPrefix(account)) })
}

// retireOtherRights retires the keepers for this account that have other Rights.
func (c *connector) retireOtherRights() (stillInUse int) {
	account, ours := socketPrefix(c.account()), c.rightsPrefix()
	// A folder that cannot be read holds no keeper.
	stillInUse, _ = retire(c.opts.RunDir, func(socket string) bool {
		return strings.HasPrefix(socket, account) && !strings.HasPrefix(socket, ours)
	})
	return stillInUse
}

func retire(runDir string, matches func(socket string) bool) (stillInUse int, err error) {
	entries, err := os.ReadDir(runDir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, err
	}
	for _, entry := range entries {
		if matches(entry.Name()) {
			stillInUse += keeper.Retire(context.Background(), filepath.Join(runDir, entry.Name()))
		}
	}
	return stillInUse, nil
}
