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
		Socket:   filepath.Join(h.opts.RunDir, socketPrefix(h.Account())+digest(key)[:20]),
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
	entries, err := os.ReadDir(runDir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, err
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), socketPrefix(account)) {
			stillInUse += keeper.Retire(context.Background(), filepath.Join(runDir, entry.Name()))
		}
	}
	return stillInUse, nil
}
