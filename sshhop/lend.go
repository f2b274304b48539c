package sshhop

import (
	"slices"
	"strings"

	"aid/sshhop/internal/pool"
	"aid/sshhop/internal/shell"
)

// ForwardsAgent reports whether the hop's connections forward an ssh-agent.
func (h *Hop) ForwardsAgent() bool { return !h.IsLocal() && h.conn.route.ForwardsAgent() }

// LendAgent keeps the forwarded ssh-agent within reach of commands that outlive their launch. It has
// the keeper run cmd, of which only Argv and Env count, in the login environment. The keeper
// stays for as long as that runs. cmd talks in lines:
//
//   - It offers its SSH_AUTH_SOCK to whatever needs it, and prints "lent". It does so again for each
//     line of input, since a keeper runs one copy for all calls.
//   - It prints "idle" once nothing needs the ssh-agent.
//   - At the end of its input it takes its offer back, and exits. [Disconnect] brings that about.
//
// HOP_LENDER is "keeper", or "standing" if cmd ends with this process.
// HOP_LOGIN_AGENT is set if the start-up files chose the socket, which may then be the host's own.
//
// LendAgent neither dials nor waits for the network, so a command must have run on the hop. It does
// nothing unless the hop forwards an ssh-agent. Without a keeper, only a hop that is Standing runs cmd.
// Such a hop also runs it over each later connection.
func (h *Hop) LendAgent(cmd Command) {
	c := h.conn
	if !h.ForwardsAgent() {
		return
	}
	if c.permit != nil {
		c.mu.Lock()
		c.lending = &cmd
		c.mu.Unlock()
	}
	c.lend(cmd)
}

// lendAgain repeats a standing hop's LendAgent if link is new to it. A connection
// that has died between two commands is replaced without the caller's knowledge.
func (c *connector) lendAgain(link pool.LinkID) {
	if c.permit == nil {
		return
	}
	c.mu.Lock()
	cmd, known := c.lending, slices.Contains(c.links, link)
	if !known {
		c.links = append(c.links, link)
	}
	c.mu.Unlock()
	if cmd != nil && !known {
		c.lend(*cmd)
	}
}

func (c *connector) lend(cmd Command) {
	if c.permit.isWithdrawn() {
		return
	}
	login := c.latestLogin()
	login.Files, login.Hooks = shell.Files{}, shell.Hooks{} // a launch has checked the first, and there is no directory to enter
	if slices.ContainsFunc(slices.Concat(login.Set, login.Perishable), func(entry string) bool { return strings.HasPrefix(entry, "SSH_AUTH_SOCK=") }) {
		cmd.Env = append(slices.Clip(cmd.Env), "HOP_LOGIN_AGENT=yes")
	}
	script := func(lender string) string {
		launch := shell.Launch{Argv: cmd.Argv, Base: login, Env: append(slices.Clip(cmd.Env), "HOP_LENDER="+lender)}
		return launch.Script(shell.NewNonce(), false)
	}
	if client := c.shared(); client != nil {
		client.Lend(script("keeper"))
	} else if c.permit != nil {
		go c.own.Lend(script("standing"))
	}
}

func (c *connector) latestLogin() shell.Login {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.login
}
