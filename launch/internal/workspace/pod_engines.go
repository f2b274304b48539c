package workspace

import (
	"cmp"
	"slices"

	"aid/launch/internal/devpod"
)

func (c Catalog) store(engine *devpod.Engine) devpod.Store {
	return engine.Open(c.Machine.Home(), c.Machine.Getenv)
}

// storeOf returns the store that a bare id means: the first that has it.
func (c Catalog) storeOf(id string) (_ devpod.Store, ok bool) {
	for _, engine := range devpod.Engines {
		if store := c.store(engine); store.Has(id) {
			return store, true
		}
	}
	return devpod.Store{}, false
}

// stores returns each engine's store, starting with the one that builds a new
// workspace: the config's, or else the first that is installed.
func (n named) stores() []devpod.Store {
	r := n.resolver
	builder := devpod.Named(n.config.Engine)
	if builder == nil {
		installed := slices.IndexFunc(devpod.Engines, func(e *devpod.Engine) bool { return r.program(e.Name).Path != "" })
		builder = devpod.Engines[max(installed, 0)]
	}
	stores := []devpod.Store{r.store(builder)}
	for _, engine := range devpod.Engines {
		if engine != builder {
			stores = append(stores, r.store(engine))
		}
	}
	return stores
}

// locate returns the driver for the workspace that s has in any of stores. If it has
// none, that is a new workspace in the first.
func (r *Resolver) locate(s source, stores []devpod.Store) (driver, error) {
	var fresh found
	var failure error
	for i, store := range stores {
		f, err := s.find(r, store)
		if err == nil && f.record != nil {
			return driver{r: r, store: store, found: f}, nil
		}
		if failure = cmp.Or(failure, err); i == 0 {
			fresh = f
		}
	}
	// A new workspace must not change what the id of another engine's means.
	if failure == nil && fresh.id != "" && slices.ContainsFunc(stores[1:], func(other devpod.Store) bool { return other.Has(fresh.id) }) {
		if spare := devpod.SpareID(devpod.FirstID(fresh.id, fresh.origin()), fresh.origin()); !stores[0].Has(spare) {
			fresh.id = spare
		}
	}
	return driver{r: r, store: stores[0], found: fresh}, failure
}
