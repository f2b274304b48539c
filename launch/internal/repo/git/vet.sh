# Whether git may read the repository in the current directory. The variable
# outside is set when a container could have written its config.

# vet fails unless this is the top of a checkout that git may safely read.
vet() {
	toplevel=$(git rev-parse --show-toplevel) || exit
	[ "$toplevel" -ef . ] || fail damaged "the repository in $PWD is damaged"
	vet_config
}

# vet_config keeps a container from naming a program for its host's git to run.
# Too many settings can do that to list them, so it lists the harmless ones.
vet_config() {
	[ -n "${outside-}" ] || return 0
	keys=$(git config --list --includes --show-scope --name-only) || exit
	say "$keys" | while read -r scope key; do
		case $scope in (system | global | command) continue ;; esac
		case $key in
		(core.repositoryformatversion | core.filemode | core.bare | core.logallrefupdates | core.worktree) ;;
		(core.ignorecase | core.precomposeunicode | core.symlinks | core.autocrlf | core.eol | core.sparsecheckout*) ;;
		(extensions.objectformat | extensions.refstorage | extensions.worktreeconfig | lfs.repositoryformatversion) ;;
		(extensions.relativeworktrees | worktree.userelativepaths | index.sparse) ;;
		(remote.*.url | remote.*.pushurl | remote.*.fetch | remote.*.push | remote.*.tagopt | remote.*.gh-resolved) ;;
		(submodule.active | submodule.*.active | submodule.*.url | submodule.*.branch) ;;
		(branch.* | user.* | push.* | pull.* | status.showuntrackedfiles | include.path | includeif.*.path) ;;
		(*) fail outside "its git config sets $key, which could run a program on this machine" ;;
		esac
	done || exit
}

# read_git ARG... runs git without the hooks and the file monitor of the repository.
read_git() { git -c core.hooksPath=/dev/null -c core.fsmonitor=false -c core.quotePath=false "$@"; }
