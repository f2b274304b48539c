# These functions, for the jobs in git.sh, name the work that exists nowhere else.
# Each looks at the repository in the current directory.

worktrees() {
	list=$(git worktree list --porcelain) || exit
	say "$list" | sed -n 's/^worktree //p'
}

# vet fails unless this is the top of a checkout that git may safely read.
vet() {
	top=$(git rev-parse --show-toplevel) || exit
	[ "$top" -ef . ] || fail "the repository in $PWD is damaged"
	vet_config
}

# vet_config keeps a container from naming a program for its host's git to run.
# Too many settings can do that to list them, so it lists the harmless ones.
vet_config() {
	[ -n "$outside" ] || return 0
	keys=$(git config --list --includes --show-scope --name-only) || exit
	say "$keys" | while read -r scope key; do
		case $scope in system | global | command) continue ;; esac
		case $key in
		core.repositoryformatversion | core.filemode | core.bare | core.logallrefupdates | core.worktree) ;;
		core.ignorecase | core.precomposeunicode | core.symlinks | core.autocrlf | core.eol | core.sparsecheckout*) ;;
		extensions.objectformat | extensions.refstorage | extensions.worktreeconfig | lfs.repositoryformatversion) ;;
		remote.*.url | remote.*.pushurl | remote.*.fetch | remote.*.push | remote.*.tagopt | remote.*.gh-resolved) ;;
		submodule.active | submodule.*.active | submodule.*.url | submodule.*.branch) ;;
		branch.* | user.* | push.* | pull.* | status.showuntrackedfiles | include.path | includeif.*.path) ;;
		*) fail "its git config sets $key, which could run a program on this machine" ;;
		esac
	done || exit
}

pushable() { [ -z "$stays" ] || [ -n "$(git remote)" ]; }

# unpushed REVISIONS... names commits that no remote has.
unpushed() {
	commit=$(git rev-list --max-count=1 --ignore-missing "$@" --) || exit
	[ -z "$commit" ] || say "unsaved unpushed commits"
}

# repository_work looks at the stash, the branches and the tags.
repository_work() {
	! has refs/stash || say "unsaved stashed changes"
	pushable || return 0
	set -- HEAD --branches
	[ -n "$stays" ] || set -- "$@" --tags
	set -- "$@" --not --remotes --glob='refs/dl/*'
	found=$(unpushed "$@") || exit
	[ -n "$found" ] || return 0
	# git keeps no record of which tags a remote has.
	if [ -z "$outside" ] && [ -n "$(git rev-list --max-count=1 --tags --not --remotes --glob='refs/dl/*')" ]; then
		within 15 git ls-remote --tags "$(first_remote)" | cut -f 1 | sed 's/^/^/' | unpushed --stdin "$@" || exit
	else
		say "$found"
	fi
}

# checkout_work looks at the files, and at all that the submodules hold.
checkout_work() (
	vet
	# These come first, since git status runs git in each of them.
	index=$(git -c core.fsmonitor=false -c core.quotePath=false ls-files --stage) || exit
	say "$index" | grep '^160000 ' | cut -f 2- | while IFS= read -r module; do
		case $module in \"*) fail "cannot look into the submodule $module" ;; esac
		[ ! -h "$module" ] && [ -e "$module/.git" ] || continue
		(cd "./$module" && checkout_work && repository_work) || exit
	done || exit

	# A submodule that is no longer checked out still has its repository.
	modules=$(git rev-parse --absolute-git-dir)/modules || exit
	[ ! -d "$modules" ] || find "$modules" -type f -name HEAD | while IFS= read -r head; do
		[ -d "${head%/*}/objects" ] || continue
		(export GIT_DIR="${head%/*}" GIT_WORK_TREE="$PWD" && vet_config && repository_work) || exit
	done || exit

	status=$(git -c core.fsmonitor=false status --porcelain --untracked-files=normal --ignore-submodules=none) || exit
	! say "$status" | grep -q '^[^?]' || say "unsaved uncommitted changes"
	! say "$status" | grep -q '^?' || say "unsaved untracked files"
)

