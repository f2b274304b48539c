package launch

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"aid/launch/internal/devpod"
	"aid/launch/internal/fault"
	"aid/launch/internal/saved"
	"aid/launch/internal/state"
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
	err := runVerb(ctx, c, req, func(j *job, ctx context.Context) error {
		workspace, branch, err := j.savedVariables(ctx)
		for _, v := range slices.Concat(workspace, branch).settled() {
			item := Variable{Name: v.name, Value: v.value}
			if slices.Contains(branch, v) {
				item.Branch = j.branch()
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
	return runVerb(ctx, c, req, func(j *job, ctx context.Context) error {
		vars, err := j.variablesToSave(words)
		if err != nil {
			return err
		}
		if len(vars) == 0 {
			return fault.New(fault.Usage, "there is nothing to save").WithHint("give NAME=value, a NAME to copy, or --env-file FILE")
		}
		return j.save(ctx, vars)
	})
}

// UnsetEnv forgets saved variables.
func UnsetEnv(ctx context.Context, c Caller, req Request, names []string) error {
	return runVerb(ctx, c, req, func(j *job, ctx context.Context) error {
		for _, word := range names {
			if name, _, found := strings.Cut(word, "="); found {
				return fault.New(fault.Usage, "unset takes no value for %s", name).WithHint("give the name alone")
			}
		}
		var removed, absent []string
		err := j.changeSaved(ctx, func(env map[string]string) {
			for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
				if _, ok := env[name]; ok {
					removed = append(removed, name)
				} else {
					absent = append(absent, name)
				}
				delete(env, name)
			}
		})
		if err == nil && len(removed) > 0 {
			j.UI.Note("removed " + strings.Join(removed, ", ") + " from " + j.label())
		}
		if err == nil && len(absent) > 0 {
			j.UI.Warn("not saved for " + j.label() + ": " + strings.Join(absent, ", "))
		}
		return err
	})
}

func (j *job) variablesToSave(words []string) (variables, error) {
	vars, absent, err := j.askedVariables(words)
	if len(absent) > 0 {
		return nil, fault.New(fault.Usage, "%s is not set here, so nothing was saved", absent[0]).
			WithHint("export it, or write " + absent[0] + "=value")
	}
	if err != nil {
		return nil, err
	}
	for _, v := range vars {
		// JSON would change it without a word.
		if !utf8.ValidString(v.value) {
			return nil, fault.New(fault.Usage, "the value of %s is not UTF-8, so nothing was saved", v.name).
				WithHint("pass it with --env on each launch")
		}
	}
	vars = j.withoutBarred(vars)
	return vars, checkLimits(nil, vars)
}

func (j *job) save(ctx context.Context, vars variables) error {
	var names []string
	err := j.changeSaved(ctx, func(env map[string]string) {
		for _, v := range vars {
			env[v.name] = v.value
			names = append(names, v.name)
		}
	})
	if err != nil {
		return err
	}
	j.UI.Note("saved " + strings.Join(names, ", ") + " for " + j.label())
	// Saving connects to nothing, so nothing else would show up a typo.
	if hint := j.didYouMean(j.ws.Target); j.ws.guessed && hint != "" {
		j.UI.Warn(j.ws.Target + " was taken for a host name; " + hint)
	}
	return nil
}

// savedPlace is where the variables of the job's workspace and branch are kept.
type savedPlace struct {
	file              state.File[saved.Account]
	account           string
	workspace, branch saved.Scope
}

func (j *job) savedPlace(ctx context.Context) (savedPlace, error) {
	// A project file's dir has no say here: it may not choose the environment.
	dir := saved.Dir(j.dirs(j.ws.OwnDir)...)
	place := savedPlace{workspace: saved.Scope{Dir: dir}, branch: saved.Scope{Dir: dir, Branch: j.branch()}}
	switch pod := j.ws.pod; {
	case pod != nil:
		// An id may be given to another source after devpod delete.
		place.account = "devpod:" + pod.store.Context + "/" + devpod.FirstID(pod.id, pod.source()) + " " + pod.source()
	case j.ws.host != nil:
		if err := j.open(ctx); err != nil {
			return place, err
		}
		place.account = j.hop.Account()
		if len(j.dirs(j.ws.OwnDir)) == 0 && j.Flags.Cwd != "" {
			// A bare host has many repositories, and --cwd says which the branch is of.
			place.branch.Dir = saved.Dir(j.Flags.Cwd)
		}
	default:
		place.account = "local"
		if j.ws.OwnDir == "" {
			// Plain local is one workspace, but its worktrees belong to many repositories.
			place.workspace.Dir, place.branch.Dir = ".", "."
			if j.branch() != "" {
				place.branch.Dir = mainCheckout(saved.Dir(j.startDirs()...), j.home())
			}
		}
	}
	place.file = saved.File(j.statePath("env"), place.account)
	return place, nil
}

// mainCheckout is the main checkout of the repository around dir, or else dir.
func mainCheckout(dir, home string) string {
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(home, dir)
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	for at := dir; at != filepath.Dir(at); at = filepath.Dir(at) {
		if dotGit := filepath.Join(at, ".git"); exists(dotGit) {
			link, _ := os.ReadFile(dotGit)
			if main, _, ok := strings.Cut(strings.TrimPrefix(string(link), "gitdir: "), "/.git/worktrees/"); ok {
				return saved.Dir(at, main)
			}
			return at
		}
	}
	return dir
}

// readSaved returns the account's variables, having asked the host for its home
// directory if nothing else can tell two spellings of a directory apart.
func (j *job) readSaved(ctx context.Context, place savedPlace) (saved.Account, error) {
	account, err := place.file.Read()
	if err != nil || j.ws.host == nil || j.Flags.DryRun || !account.NeedsHome(place.workspace.Dir) {
		return account, err
	}
	home, err := j.shell(nil)(ctx, "sh", "-c", `printf %s "$HOME"`)
	if err != nil {
		j.UI.Warn("cannot tell whether another saved directory is this one: " + err.Error())
		return account, ctx.Err()
	}
	account.Home = home
	return account, place.file.Update(ctx, func(a *saved.Account) error {
		a.Home = home
		return nil
	})
}

func (j *job) savedVariables(ctx context.Context) (workspace, branch variables, err error) {
	place, err := j.savedPlace(ctx)
	if err != nil {
		return nil, nil, err
	}
	account, err := j.readSaved(ctx, place)
	if j.branch() != "" {
		branch = fromMap("saved for the branch", account.Get(place.branch))
	}
	return fromMap("saved", account.Get(place.workspace)), branch, err
}

// changeSaved edits the variables of the branch, or with none of the workspace.
func (j *job) changeSaved(ctx context.Context, edit func(env map[string]string)) error {
	place, err := j.savedPlace(ctx)
	if err != nil {
		return err
	}
	if _, err := j.readSaved(ctx, place); err != nil {
		return err
	}
	return place.change(ctx, edit)
}

func (place savedPlace) change(ctx context.Context, edit func(env map[string]string)) error {
	return place.file.Update(ctx, func(account *saved.Account) error {
		env := account.Get(place.branch)
		edit(env)
		account.Name = place.account
		account.Put(place.branch, env)
		return checkLimits(nil, fromMap("saved", env))
	})
}
