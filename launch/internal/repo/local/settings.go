package local

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"aid/launch/internal/repo/git"
	"aid/launch/internal/spelling"
)

// Settings gathers what a copy on branch takes over from the user's git, and the
// remotes' branches that these settings name.
func (o Outgoing) Settings(ctx context.Context, branch string) (git.Settings, []git.Ref, error) {
	list, err := o.repo.git.run(ctx, "config", "--list", "-z")
	if err != nil {
		return git.Settings{}, nil, err
	}
	get := func(key string) (value string) {
		for _, entry := range splitNul(list) {
			if found, ok := strings.CutPrefix(entry, key+"\n"); ok {
				value = found
			}
		}
		return value
	}
	excludes := slices.DeleteFunc(o.repo.IgnoreRules().excludeFiles(get("core.excludesfile")), func(file string) bool { return foreignLink(ctx, o.repo.git, file) != "" })
	s := git.Settings{
		Name: get("user.name"), Email: get("user.email"), Excludes: readExcludes(excludes),
		Upstream: get("branch." + branch + ".remote"), Merge: get("branch." + branch + ".merge"),
	}
	if err := o.addRemotes(ctx, &s); err != nil {
		return git.Settings{}, nil, err
	}
	for _, key := range []string{"remote.pushdefault", "branch." + branch + ".pushremote"} {
		if target := get(key); target != "" {
			s.Push = append(s.Push, pushConfig(key, target))
		}
	}
	for _, entry := range splitNul(list) {
		key, _, _ := strings.Cut(entry, "\n")
		if name, ok := strings.CutPrefix(key, "submodule."); ok && strings.HasSuffix(name, ".url") {
			s.Active = append(s.Active, strings.TrimSuffix(name, ".url"))
		}
	}
	if !slices.ContainsFunc(s.Remotes, func(remote git.Remote) bool { return remote.Name == s.Upstream }) {
		s.Upstream, s.Merge = "", ""
	}
	refs, err := o.remoteBranches(ctx, &s)
	return s, refs, err
}

// addRemotes adds the remotes with their URLs as git uses them, after any insteadOf or
// pushInsteadOf. It leaves out a remote whose URL may hold a secret.
func (o Outgoing) addRemotes(ctx context.Context, s *git.Settings) error {
	out, err := o.repo.git.run(ctx, "remote", "--verbose")
	pushes := map[string][]string{}
	for _, found := range regexp.MustCompile(`(?m)^(\S+)\t(.*) \(push\)$`).FindAllStringSubmatch(out, -1) {
		pushes[found[1]] = append(pushes[found[1]], found[2])
	}
	for _, found := range regexp.MustCompile(`(?m)^(\S+)\t(.+) \(fetch\)`).FindAllStringSubmatch(out, -1) {
		name := found[1]
		url, ok := spelling.WithoutLogin(found[2])
		if !ok {
			continue
		}
		s.Remotes = append(s.Remotes, git.Remote{Name: name, URL: url})
		if !slices.Equal(pushes[name], found[2:]) {
			s.Push = append(s.Push, pushConfig("remote."+name+".pushurl", pushes[name]...))
		}
	}
	return err
}

// pushConfig is key with those of targets that may cross. If none may, it names a
// target that does not exist, since git would otherwise push to where it fetches from.
func pushConfig(key string, targets ...string) git.Config {
	config := git.Config{Key: key}
	for _, target := range targets {
		if clean, ok := spelling.WithoutLogin(target); ok {
			config.Values = append(config.Values, clean)
		}
	}
	if config.Values == nil {
		config.Values = []string{"no_push"}
	}
	return config
}

// remoteBranches fills in each remote's default branch, and returns the refs of those
// and of the branch's upstream.
func (o Outgoing) remoteBranches(ctx context.Context, s *git.Settings) ([]git.Ref, error) {
	if len(s.Remotes) == 0 {
		return nil, nil
	}
	args := []string{"for-each-ref", "--format=%(refname) %(objectname) %(symref)"}
	if s.Upstream != "" {
		args = append(args, "refs/remotes/"+s.Upstream+"/"+strings.TrimPrefix(s.Merge, "refs/heads/"))
	}
	for _, remote := range s.Remotes {
		for _, name := range []string{"HEAD", "main", "master"} {
			args = append(args, "refs/remotes/"+remote.Name+"/"+name)
		}
	}
	out, err := o.repo.git.run(ctx, args...)
	var refs []git.Ref
	for line := range strings.Lines(out) {
		words := strings.Fields(line)
		ref := git.Ref{Name: words[0], ID: words[1]}
		for i, remote := range s.Remotes {
			if len(words) > 2 && ref.Name == "refs/remotes/"+remote.Name+"/HEAD" {
				s.Remotes[i].Default, ref.Name = words[2], words[2]
			}
		}
		if !slices.Contains(refs, ref) {
			refs = append(refs, ref)
		}
	}
	return refs, err
}
