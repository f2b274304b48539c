# The first argument names a job below. A job answers on stdout, in lines of a
# key and a text, and fails with its reason on stderr.

unset CDPATH GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR
export GIT_TERMINAL_PROMPT=0 GIT_OPTIONAL_LOCKS=0
newline='
'

say() { printf '%s\n' "$*"; }
fail() { say "fatal: $*" >&2; exit 1; }
has() { git show-ref --verify --quiet "$1"; }

# locate BRANCH FOLDER PLACE sets tree, the path of dl's worktree for BRANCH.
locate() {
	branch=$1
	common=$(git rev-parse --git-common-dir) && common=$(cd "$common" && pwd -P) || exit
	main=${common%/.git}
	if [ "$3" = nested ]; then
		root=$main/.dl-worktrees
	else
		sum=$(say "$common" | cksum)
		root=${XDG_DATA_HOME:-$HOME/.local/share}/dl/worktrees/${main##*/}-${sum%% *}
		(umask 077 && mkdir -p "${root%/*}") || exit
	fi
	lock
	mkdir -p "$root" && root=$(cd "$root" && pwd -P) || exit
	[ "$3" != nested ] || [ -e "$root/.gitignore" ] || say '*' >"$root/.gitignore"
	tree=$root/$2
}

# lock takes turns with other launches. The link names its holder, so that the
# lock of one that was killed can be broken.
lock() {
	until ln -s $$ "$common/dl.lock" 2>/dev/null; do
		[ -w "$common" ] || fail "cannot write in $common"
		if holder=$(readlink "$common/dl.lock") && ! kill -0 "$holder" 2>/dev/null; then
			[ "$(readlink "$common/dl.lock")" != "$holder" ] || rm -f "$common/dl.lock"
		fi
		sleep 0.1 2>/dev/null || sleep 1
	done
	trap 'rm -f "$common/dl.lock"; rmdir "$root" 2>/dev/null' EXIT
	trap 'exit 1' HUP INT PIPE QUIT TERM
}

registered() { git worktree list --porcelain | grep -qxF "worktree $tree"; }

# checkout_of prints where the branch is checked out, if anywhere.
checkout_of() {
	git worktree list --porcelain | while IFS= read -r line; do
		case $line in
		"worktree "*) path=${line#* } ;;
		"branch refs/heads/$branch") say "$path" && break ;;
		esac
	done
}

ensure() {
	locate "$@"
	prefix=$(git rev-parse --show-prefix) || exit
	if [ -e "$tree/.git" ]; then
		now=$(git -C "$tree" symbolic-ref --quiet HEAD)
		[ "${now:-refs/heads/$branch}" = "refs/heads/$branch" ] ||
			say "note the worktree for $branch has been switched to ${now#refs/heads/}"
	else
		# One whose folder was deleted by hand still holds the branch.
		! registered || git worktree remove --force --force "$tree" >&2 || exit
		other=$(checkout_of)
		if [ -n "$other" ]; then
			[ -d "$other" ] || fail "it is checked out at $other, which is gone; git worktree prune forgets it"
			tree=$other
			say "note $branch is already checked out at $tree; starting there"
		else
			add >&2 || exit
			say made
		fi
	fi
	say "dir $tree${prefix:+/${prefix%/}}"
} 3>&1

# add locks the worktree against a prune from where its path means nothing, as
# on a container's host.
add() {
	if has "refs/heads/$branch"; then
		git worktree add --quiet --lock "$tree" "$branch"
		return
	fi
	remote=$(git remote | grep -x origin || git remote | head -n 1)
	start=HEAD
	if [ -n "$remote" ]; then
		default=$(git symbolic-ref --quiet "refs/remotes/$remote/HEAD")
		refresh 2>/dev/null || say "note cannot fetch from $remote; going by what was last fetched" >&3
		if has "refs/remotes/$remote/$branch"; then
			git worktree add --quiet --lock --no-track -b "$branch" "$tree" "refs/remotes/$remote/$branch" &&
				git config "branch.$branch.remote" "$remote" &&
				git config "branch.$branch.merge" "refs/heads/$branch"
			return
		fi
		! has "$default" || start=$default
	fi
	# A branch of such a name would make git take it for either.
	! has "refs/remotes/$branch" || fail "that names a remote's branch; leave out ${branch%%/*}/"
	! has "refs/tags/$branch" || fail "that is a tag, not a branch"
	git rev-parse --quiet --verify "$start" >/dev/null || fail "the repository has no commit yet"
	git worktree add --quiet --lock --no-track -b "$branch" "$tree" "$start"
}

# refresh fetches the branch if the remote has it, and else its default branch.
refresh() {
	refs=$(git ls-remote --symref "$remote" HEAD "refs/heads/$branch") || return
	if say "$refs" | grep -v '^ref:' | cut -f 2 | grep -qxF "refs/heads/$branch"; then
		want=$branch
	else
		want=$(say "$refs" | sed -n 's|^ref: refs/heads/\([^[:space:]]*\).*|\1|p')
		[ -n "$want" ] || return 0
		default=refs/remotes/$remote/$want
	fi
	git fetch --quiet "$remote" "+refs/heads/$want:refs/remotes/$remote/$want"
}

# changes DIR names what is not committed there.
changes() {
	status=$(git -C "$1" -c core.fsmonitor=false status --porcelain --untracked-files=normal --ignore-submodules=none) || exit
	! say "$status" | grep -q '^[^?]' || say "unsaved uncommitted changes"
	! say "$status" | grep -q '^?' || say "unsaved untracked files"
}

# unpushed DIR REVISIONS... names commits that no remote has.
unpushed() {
	dir=$1
	shift
	commit=$(git -C "$dir" rev-list --max-count=1 --ignore-missing "$@" --) || exit
	[ -z "$commit" ] || say "unsaved unpushed commits"
}

# ours fails unless dl made a worktree for the branch.
ours() {
	registered && return
	other=$(checkout_of)
	[ -z "$other" ] || fail "it is checked out at $other, which dl did not make"
	fail "there is none"
}

discard() {
	locate "$@"
	ours
	git -C "$common" worktree remove --force --force "$tree" >&2
}

remove() {
	locate "$@"
	ours
	if [ -e "$tree" ]; then
		unsaved=$(
			changes "$tree"
			# The stash and the other branches belong to the whole repository.
			stashes=$(git -C "$tree" stash list --format=%gs) || exit
			! say "$stashes" | grep -qF -e "On $branch:" -e "WIP on $branch:" || say "unsaved stashed changes"
			now=$(git -C "$tree" symbolic-ref --quiet HEAD)
			unpushed "$tree" HEAD --not --remotes --glob='refs/dl/*' --exclude="${now#refs/heads/}" --branches
		) || exit
		[ -z "$unsaved" ] || { say "$unsaved" && return; }
	fi
	git -C "$common" worktree remove --force --force "$tree" >&2
}

# survey DIR OUTSIDE STAYS looks through a repository and all its worktrees.
survey() {
	outside=$2
	cd "${1:-.}" || exit
	# A damaged clone must not pass for a repository further up.
	[ -z "$1" ] || export GIT_DIR="$PWD/.git"
	list=$(git worktree list --porcelain) || exit
	unset GIT_DIR
	pushable=$(git remote) && [ -n "$3" ] || pushable=yes
	! has refs/stash || say "unsaved stashed changes"
	[ -z "$pushable" ] || unpushed . --branches --not --remotes --glob='refs/dl/*'
	set -f
	IFS=$newline
	for line in $list; do
		tree=${line#worktree }
		if [ "$tree" = "$line" ]; then
			continue
		elif [ -d "$tree" ]; then
			changes "$tree"
			[ -z "$pushable" ] || unpushed "$tree" HEAD --not --remotes --glob='refs/dl/*'
		elif [ -n "$outside" ]; then
			fail "the worktree $tree cannot be seen from outside the container"
		fi
	done
}

command -v git >/dev/null || fail "git is not installed there"
"$@"
