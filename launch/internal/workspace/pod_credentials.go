package workspace

import (
	"context"
	"strings"

	"aid/launch/internal/devpod"
	"aid/sshhop"
	"aid/sshhop/environ"
)

// lends reports whether a container is given the user's ssh-agent, and git and Docker logins.
func (n named) lends() bool { return n.config.ForwardAgent != nil && *n.config.ForwardAgent }

// withhold returns env as it must be for an engine that is to lend nothing.
func (r *Resolver) withhold(store devpod.Store, env []string) ([]string, error) {
	return store.Withhold(env, r.Machine.StatePath("withheld.v1"))
}

// withEnviron returns n for a hop whose helpers run in env.
func (n named) withEnviron(env []string) named {
	resolver := *n.resolver
	resolver.Hop.Environ = env
	n.resolver = &resolver
	return n
}

// limitLending returns what opens a hop to dest, the container, with no more of the user's credentials than the config allows.
func (p pod) limitLending(dest *sshhop.Destination) (named, error) {
	if p.lends() {
		dest.ForwardAgent, dest.Rights = true, "credentials"
		return p.named, nil
	}
	dest.Rights, dest.Advice = "none", sshhop.Advice{Signs: devpod.RefusalSigns, Text: "a login was refused in " + p.id + "\nhint: " + devpod.LaunchHint}
	if p.record == nil {
		return p.named, nil // there is nothing to connect to
	}
	env, err := p.resolver.withhold(p.store, p.resolver.Hop.Environ)
	return p.withEnviron(env), err
}

// limitLending is for a host that is an engine's alias, as in root@ID.devpod, where the ssh config runs the engine.
func (h host) limitLending() (named, error) {
	id, suffix, _ := strings.Cut(h.target.Name, ".")
	engine := devpod.Named(suffix)
	if engine == nil || h.lends() || !h.resolver.store(engine).Has(id) {
		return h.named, nil
	}
	env, err := h.resolver.withhold(h.resolver.store(engine), h.resolver.Hop.Environ)
	return h.withEnviron(environ.Without(env, devpod.LoginAgent)), err
}

// closeOtherLending closes the connections that were kept under the other setting of
// forward_agent. All in the container can use what any connection lends, and only the
// first connection can lend git and Docker logins.
func (p pod) closeOtherLending(ctx context.Context) {
	hop, err := p.Open(ctx)
	if err != nil {
		return // the connection that follows reports it
	}
	defer hop.Close()
	switch inUse := hop.DisconnectOtherRights(); {
	case inUse == 0:
	case p.lends():
		p.resolver.UI.Warn("an earlier launch without forward_agent is still in " + p.id + ", so your git and Docker logins may not reach it\nhint: end that launch, then run: dl disconnect " + p.Address())
	default:
		p.resolver.UI.Warn("an earlier launch still lends your credentials to " + p.id + ", where this one can use them too\nhint: end that launch, or detach from it")
	}
}
