package launch

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"aid/launch/internal/config"
	"aid/launch/internal/fault"
	"aid/launch/internal/machines"
	"aid/launch/internal/spelling"
	"aid/sshhop"
)

// workspace is a spelling, resolved: an SSH host, a devpod workspace, or with
// neither this machine.
type workspace struct {
	config.Workspace
	host *spelling.Host
	pod  *pod
	// guessed marks a bare name that was taken for a host for want of anything else.
	guessed bool
}

func (w workspace) isLocal() bool { return w.host == nil && w.pod == nil }

// resolve finds what the request's workspace is, from files alone.
func (j *job) resolve() (err error) {
	j.ws = workspace{Workspace: j.config.Workspace(j.Workspace)}
	parsed, err := spelling.Parse(j.ws.Target)
	if bad, ok := errors.AsType[*Error](err); ok && j.ws.Defined {
		bad.Msg = j.config.Path + ": the target of " + j.Workspace + ": " + bad.Msg
	}
	if err != nil {
		return err
	}
	// A name means one place, wherever it is used.
	base := j.Dir
	if j.ws.Defined {
		base = filepath.Dir(j.config.Path)
	}
	switch s := parsed.(type) {
	case spelling.Host:
		j.useHost(s)
	case spelling.Folder:
		j.ws.pod, err = j.folderPod(j.abs(base, string(s)))
	case spelling.Repo:
		if folder := j.ws.Target; !j.ws.Defined && s.URL == "" && isDir(j.abs(base, folder)) {
			return fault.New(fault.Usage, "%s is both a folder here and a repository's name", folder).
				WithHint("write ./" + folder + " for the folder, or github.com/" + folder + " for the repository")
		}
		j.ws.pod, err = j.repoPod(s)
	case spelling.Devpod:
		j.ws.pod, err = j.existingPod(string(s))
	case spelling.Name:
		err = j.resolveName(string(s))
	}
	return err
}

// useHost knows devpod's own alias, ID.devpod, for the workspace that it is.
func (j *job) useHost(host spelling.Host) {
	if id, ok := strings.CutSuffix(host.Name, ".devpod"); ok && host.User == "" && host.Port == 0 {
		if pod, err := j.existingPod(id); err == nil {
			pod.dir = host.Dir
			j.ws.pod = pod
			return
		}
	}
	j.ws.host = &host
}

// resolveName costs most launches three failed opens. The ssh config, which may
// be long, is read only if something else has the name too.
func (j *job) resolveName(name string) (err error) {
	isPod := spelling.IsDevpodID(name) && j.devpods().Has(name)
	all, err := machines.Load(j.stateHome())
	if err != nil {
		j.UI.Warn(err.Error())
	}
	saved := machines.Match(all, name)
	if !isPod && len(saved) == 0 {
		host, err := spelling.ParseTarget(name)
		j.useHost(host)
		j.ws.guessed = true
		return err
	}

	var hosts []spelling.Host
	if aliases, _ := sshhop.Aliases(j.sshConfig(j.Flags.SSHConfig), j.Environ); slices.Contains(aliases, name) {
		hosts = append(hosts, spelling.Host{Name: name})
	}
	for _, m := range slices.DeleteFunc(saved, machines.Machine.Disabled) {
		host, err := spelling.ParseTarget(m.Target)
		if err != nil {
			return fault.New(fault.Usage, "saved machine %q: %w", name, err).WithHint("mend it in herdr")
		}
		if !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	var spellings []string
	if isPod {
		spellings = append(spellings, "devpod:"+name)
	}
	for _, host := range hosts {
		spellings = append(spellings, host.String())
	}
	switch {
	case len(spellings) > 1:
		return fault.New(fault.Usage, "%q could be %s", name, strings.Join(spellings, " or ")).
			WithHint("write the one that you mean")
	case len(spellings) == 0:
		return fault.New(fault.NoLaunch, "the saved machine %q is disabled", name).WithHint("enable it in herdr")
	case isPod:
		j.ws.pod, err = j.existingPod(name)
		return err
	}
	j.useHost(hosts[0])
	return nil
}

// dirs are the directories that lead to the workspace, given the config's dir for it.
func (j *job) dirs(dir string) []string {
	var first string
	switch {
	case j.ws.host != nil:
		first = j.ws.host.Dir
	case j.ws.pod != nil:
		first = j.ws.pod.dir
	case dir != "":
		return []string{j.abs(j.home(), dir)}
	default:
		first = j.Dir
	}
	return nonEmpty(first, dir)
}

// shownName is the workspace as it was spelt, without a URL's login.
func (j *job) shownName() string { return spelling.Redact(j.Workspace) }

// label names the workspace and branch to the user, without a URL's password.
func (j *job) label() string {
	label := j.Workspace
	if pod := j.ws.pod; pod != nil && !j.ws.Defined && (pod.repo == nil || pod.repo.URL != "") {
		label = cmp.Or(pod.id, pod.source())
	}
	if branch := j.branch(); branch != "" {
		label += " (" + branch + ")"
	}
	return label
}

// recentName is the name under which the use of the workspace is recorded.
func (j *job) recentName() string {
	if j.ws.pod != nil && !j.ws.Defined {
		return "devpod:" + j.ws.pod.id
	}
	return j.Workspace
}

func nonEmpty(words ...string) []string {
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}
