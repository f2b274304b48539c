package launch

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"aid/launch/internal/holder"
)

// Session is a persistent session, as dl ps shows it.
type Session struct {
	Workspace string `json:"workspace"`
	Name      string `json:"name"`
	// State is running, ended, lost or unknown.
	State string `json:"state"`
	// Status is the exit status of a session that has ended.
	Status   *int      `json:"status"`
	Attached bool      `json:"attached"`
	Agent    string    `json:"agent"`
	Dir      string    `json:"dir"`
	Branch   string    `json:"branch"`
	Created  time.Time `json:"created"`
	// Identity is the pane that the session belongs to, if any.
	Identity *holder.Identity `json:"identity"`
	// Attach is the command line that returns to it.
	Attach string `json:"attach"`

	id string
}

// How long the list waits for each place. devpod needs two seconds to connect.
const (
	hostListWait = 3 * time.Second
	podListWait  = 10 * time.Second
	// forgetAfter is when a place that cannot be reached stops being tried.
	forgetAfter = 30 * 24 * time.Hour
)

// Sessions lists the persistent sessions of the request's workspace. With none
// it asks, all at once, each place where this machine has started one.
func Sessions(ctx context.Context, c Caller, req Request) (all []Session, err error) {
	if req.Workspace != "" {
		err = runVerb(ctx, c, req, func(j *job, ctx context.Context) (err error) {
			all, err = j.listSessions(ctx)
			return err
		})
		return all, err
	}
	hosts, err := c.sessionHosts().Read()
	if err != nil {
		return nil, verbError(err)
	}
	found, errs := make([][]Session, len(hosts)), make([]error, len(hosts))
	var asking sync.WaitGroup
	for i, host := range hosts {
		asking.Go(func() { found[i], errs[i] = host.list(ctx, c, req.Flags) })
	}
	asking.Wait()

	var done []sessionHost
	for i, host := range hosts {
		switch {
		case errs[i] == nil && len(found[i]) > 0:
		case errs[i] == nil:
			// A launch records its host just before it makes its session.
			if time.Since(host.Seen) > time.Minute {
				done = append(done, host)
			}
		case time.Since(host.Seen) > forgetAfter:
			done = append(done, host)
		default:
			c.UI.Warn("cannot list the sessions of " + host.Workspace + ": " + errs[i].Error())
		}
	}
	if len(done) > 0 {
		_ = c.sessionHosts().Update(ctx, func(hosts *[]sessionHost) error { // the list is good without it
			*hosts = slices.DeleteFunc(*hosts, func(h sessionHost) bool { return slices.Contains(done, h) })
			return nil
		})
	}
	// Two addresses may lead to one account.
	for _, s := range slices.Concat(found...) {
		if s.id == "" || !slices.ContainsFunc(all, func(other Session) bool { return other.id == s.id }) {
			all = append(all, s)
		}
	}
	slices.SortStableFunc(all, func(a, b Session) int { return cmp.Compare(a.Workspace, b.Workspace) })
	return all, nil
}

func (h sessionHost) list(ctx context.Context, c Caller, flags Flags) ([]Session, error) {
	flags.SSHConfig, flags.Transport = h.SSHConfig, cmp.Or(flags.Transport, h.Transport)
	if id, isPod := strings.CutPrefix(h.Workspace, "devpod:"); isPod && !c.devpods().Has(id) {
		return nil, nil
	}
	j, err := newJob(c, Request{Workspace: h.Workspace, Flags: flags})
	if err != nil {
		return nil, err
	}
	defer j.close()
	j.noPrompt = true // several places at once cannot share one terminal
	wait := hostListWait
	if j.ws.pod != nil {
		wait = podListWait
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	sessions, err := j.listSessions(ctx)
	if err != nil && ctx.Err() != nil {
		err = errors.New("no answer within " + wait.String() + "; dl ps " + h.Workspace + " waits longer")
	}
	return sessions, err
}

func (j *job) listSessions(ctx context.Context) ([]Session, error) {
	held, err := j.sessions(ctx)
	sessions := make([]Session, len(held))
	for i, s := range held {
		sessions[i] = Session{
			Workspace: j.accountSpelling(), Name: s.Name, State: string(s.State), Attached: s.Attached,
			Agent: s.Agent, Dir: s.Dir, Branch: s.Branch, Created: s.Created, Attach: j.attachLine(s), id: s.ID,
		}
		if s.State == holder.Ended {
			sessions[i].Status = &s.Status
		}
		if s.Identity != (holder.Identity{}) {
			sessions[i].Identity = &s.Identity
		}
	}
	return sessions, err
}
