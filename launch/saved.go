package launch

import (
	"context"
	"strings"

	"aid/launch/internal/env"
	"aid/launch/internal/fault"
	"aid/sshhop"
)

// Variable is one saved variable.
type Variable struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Branch is empty for a variable of the whole workspace.
	Branch string `json:"branch,omitempty"`
}

// SavedEnv returns the saved variables that a launch of the request would get, by name.
func SavedEnv(ctx context.Context, c Caller, req Request) ([]Variable, error) {
	list := []Variable{}
	err := runSavedVerb(ctx, c, req, func(ctx context.Context, t target, hop *sshhop.Hop) error {
		vars, err := t.saved(hop).Read(ctx)
		for _, v := range vars {
			item := Variable{Name: v.Name, Value: v.Value}
			if v.Layer == env.SavedForBranch {
				item.Branch = t.branch()
			}
			list = append(list, item)
		}
		return err
	})
	return list, err
}

// SetEnv saves the request's --env-file and --env, and then words, each
// NAME=value or a name to copy from the caller.
func SetEnv(ctx context.Context, c Caller, req Request, words []string) error {
	return runSavedVerb(ctx, c, req, func(ctx context.Context, t target, hop *sshhop.Hop) error {
		vars, err := variablesToSave(t, words)
		if err != nil {
			return err
		}
		if len(vars) == 0 {
			return fault.New(fault.Usage, "there is nothing to save").WithHint("give NAME=value, a NAME to copy, or --env-file FILE")
		}
		return save(ctx, t, hop, vars)
	})
}

// UnsetEnv forgets saved variables.
func UnsetEnv(ctx context.Context, c Caller, req Request, names []string) error {
	return runSavedVerb(ctx, c, req, func(ctx context.Context, t target, hop *sshhop.Hop) error {
		for _, word := range names {
			if name, _, found := strings.Cut(word, "="); found {
				return fault.New(fault.Usage, "unset takes no value for %s", name).WithHint("give the name alone")
			}
		}
		removed, absent, err := t.saved(hop).Unset(ctx, names)
		if err == nil && len(removed) > 0 {
			c.UI.Note("removed " + strings.Join(removed, ", ") + " from " + t.label())
		}
		if err == nil && len(absent) > 0 {
			c.UI.Warn("not saved for " + t.label() + ": " + strings.Join(absent, ", "))
		}
		return err
	})
}

// runSavedVerb is runVerb with a hop that is not connected, which names the account.
func runSavedVerb(ctx context.Context, c Caller, req Request, verb func(context.Context, target, *sshhop.Hop) error) error {
	return runVerb(ctx, c, req, func(ctx context.Context, t target) error {
		hop, err := t.ws.Open(ctx)
		if err != nil {
			return err
		}
		defer hop.Close()
		return verb(ctx, t, hop)
	})
}

func variablesToSave(t target, words []string) (env.Variables, error) {
	asked, err := t.readAsked(words)
	if err != nil {
		return nil, err
	}
	vars, warnings, err := t.rules().ToSave(asked)
	fault.WarnAll(t.caller.UI, warnings)
	return vars, err
}

func save(ctx context.Context, t target, hop *sshhop.Hop, vars env.Variables) error {
	if err := t.saved(hop).Set(ctx, vars); err != nil {
		return err
	}
	t.caller.UI.Note("saved " + strings.Join(vars.Names(), ", ") + " for " + t.label())
	// Saving connects to nothing, so nothing else would show up a typo.
	if doubt := t.resolver.Doubt(t.ws); doubt != "" {
		t.caller.UI.Warn(doubt)
	}
	return nil
}
