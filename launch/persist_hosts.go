package launch

import (
	"context"
	"os"
	"slices"
	"time"

	"aid/launch/internal/holder"
	"aid/launch/internal/state"
)

// sessionHost is a place where this machine has started a session, so that
// dl ps knows where to look. The sessions themselves are recorded there.
type sessionHost struct {
	Account   string    `json:"account"`
	Workspace string    `json:"workspace"`
	SSHConfig string    `json:"ssh_config,omitempty"`
	Transport string    `json:"transport,omitempty"`
	Seen      time.Time `json:"seen"`
}

func (c Caller) sessionHosts() state.File[[]sessionHost] {
	return state.File[[]sessionHost]{Path: c.statePath("sessions", "hosts.json"), Version: 1}
}

func (j *job) rememberHost(ctx context.Context) error {
	host := sessionHost{
		Account: j.hop.Account(), Workspace: j.accountSpelling(),
		SSHConfig: j.sshConfig(j.Flags.SSHConfig), Transport: j.Flags.Transport, Seen: time.Now().UTC(),
	}
	return j.sessionHosts().Update(ctx, func(hosts *[]sessionHost) error {
		*hosts = append(slices.DeleteFunc(*hosts, func(h sessionHost) bool { return h.Account == host.Account }), host)
		return nil
	})
}

// accountSpelling names the workspace's account, from any directory and with
// no directory of its own.
func (j *job) accountSpelling() string {
	switch {
	case j.ws.pod != nil:
		return "devpod:" + j.ws.pod.id
	case j.ws.host == nil:
		return "local"
	case len(j.dirs(j.ws.Dir)) == 0:
		return j.Workspace
	}
	host := *j.ws.host
	host.Dir = ""
	// The bare name is the one that the user knows, if it means the same.
	bare := &job{Caller: j.Caller, Request: Request{Workspace: host.Name, Flags: j.Flags}, config: j.config}
	if bare.resolve() == nil && bare.ws.host != nil && *bare.ws.host == host && bare.ws.Dir == "" {
		return host.Name
	}
	return host.String()
}

// heldFile is the lock that every dl on this machine shares while it holds a session.
func (c Caller) heldFile(id string) string { return c.statePath("sessions", id+".held") }

func (c Caller) forgetHeld(id string) { _ = os.Remove(c.heldFile(id)) }

func (j *job) removeSession(ctx context.Context, s holder.Session) error {
	j.forgetHeld(s.ID)
	return j.holder().Remove(ctx, s)
}
