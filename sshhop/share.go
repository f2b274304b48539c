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
func (h *Hop) newKeeper(settings pool.Options) *keeper.Client {
	if keeper.Build() == "" {
		return nil
	}
	key := h.route.Key() + " " + keeper.Build()
	settings.WarmFor = cmp.Or(h.opts.Idle, defaultIdle)
	return &keeper.Client{
		Socket:   filepath.Join(h.opts.RunDir, h.rightsPrefix()+digest(key)[:16]),
		JoinOnly: h.opts.JoinOnly,
		Options:  settings,
		Recipe:   keeper.Recipe{Route: h.route, Environ: h.helperEnviron(), RunDir: h.opts.RunDir, CanAsk: h.canAsk()},
		MayDial:  h.checkDial,
		Ask:      h.ask,
		Step:     h.opts.Step,
	}
}

func socketPrefix(account string) string {
	if account == "" {
		return "keeper-"
	}
	return "keeper-" + digest(account)[:8] + "-"
}

// rightsPrefix starts the socket's name of each keeper that has this hop's account and rights.
func (h *Hop) rightsPrefix() string {
	return socketPrefix(h.Account()) + digest(h.dest.Rights)[:3] + "-"
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

func (h *Hop) shared() *keeper.Client {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.keeper
}

// Disconnect closes the shared connections to an Account, or to all if that is
// empty. Launches that are running go on, and it returns how many there are.
func Disconnect(runDir, account string) (stillInUse int, err error) {
	return retire(runDir, func(socket string) bool { return strings.HasPrefix(socket, socketPrefix(account)) })
}

// DisconnectOtherRights is Disconnect for the connections to the hop's account that have other Rights.
func (h *Hop) DisconnectOtherRights() (stillInUse int) {
	account, ours := socketPrefix(h.Account()), h.rightsPrefix()
	// A folder that cannot be read holds no keeper.
	stillInUse, _ = retire(h.opts.RunDir, func(socket string) bool {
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
