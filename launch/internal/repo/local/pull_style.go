package local

import (
	"context"
	"slices"
	"strings"
)

// PullStyle is how a pull combines the commits if both sides have made some.
type PullStyle int

const (
	// ByMerge makes a merge commit.
	ByMerge PullStyle = iota
	// ByRebase keeps the history linear.
	ByRebase
	// OnlyForward refuses to make a merge commit, or to take any commit out of the branch.
	OnlyForward
)

// PullConfig has the keys of the user's git config that say how to pull.
type PullConfig struct{ entries []string }

// PullConfig reads those keys.
func (r *Repository) PullConfig(ctx context.Context) PullConfig {
	out, _ := r.git.run(ctx, "config", "-z", "--get-regexp", `^(pull\.(ff|rebase)|branch\..*\.rebase)$`) // it fails if none is set
	return PullConfig{splitNul(out)}
}

// Style ranks the keys as git pull does.
func (c PullConfig) Style(branch string) PullStyle {
	if ff, _ := c.get("pull.ff"); ff == "only" {
		return OnlyForward
	}
	rebase, isSet := c.get("branch." + branch + ".rebase")
	if !isSet {
		rebase, _ = c.get("pull.rebase")
	}
	if slices.Contains([]string{"", "false", "no", "off", "0"}, strings.ToLower(rebase)) {
		return ByMerge
	}
	return ByRebase
}

// get returns a key's last value. As in git, a key with no value is true.
func (c PullConfig) get(key string) (value string, isSet bool) {
	for _, entry := range slices.Backward(c.entries) {
		if entry == key {
			return "true", true
		} else if value, ok := strings.CutPrefix(entry, key+"\n"); ok {
			return value, true
		}
	}
	return "", false
}
