# The first argument names a job below. A job answers on stdout, in lines of a
# key and a text, and fails with its reason on stderr.

unset CDPATH GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR
export GIT_TERMINAL_PROMPT=0 GIT_OPTIONAL_LOCKS=0
outside='' stays=''

say() { printf '%s\n' "$*"; }
fail() { say "fatal: $*" >&2; exit 1; }
has() { git show-ref --verify --quiet "$1"; }
first_remote() { git remote | grep -x origin || git remote | head -n 1; }

# within SECONDS COMMAND... gives up on a remote that does not answer.
within() (
	if command -v timeout >/dev/null; then
		timeout "$@" &
	elif command -v perl >/dev/null; then
		perl -e 'alarm shift; exec @ARGV' "$@" &
	else
		shift
		"$@" &
	fi
	trap 'kill $!' HUP INT QUIT TERM
	wait $!
) 2>/dev/null 3>&-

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
	link=$common/dl.lock holder='' since=$(date +%s) misses=0
	# The link leads nowhere, so what passes this test is something else.
	[ ! -e "$link" ] || fail "$link is in the way"
	until why=$(ln -s $$ "$link" 2>&1); do
		[ -w "$common" ] || fail "cannot write in $common"
		last=$holder
		if ! holder=$(readlink "$link"); then
			# It may have been freed just now, but not time after time.
			[ $((misses += 1)) -lt 10 ] || fail "cannot make $link: ${why##*: }"
		elif ! is_launch "$holder"; then
			[ "$(readlink "$link")" != "$holder" ] || rm -f "$link" || exit
		elif [ "$holder" != "$last" ]; then
			since=$(date +%s) misses=0
		elif [ $(($(date +%s) - since)) -gt 300 ]; then
			fail "process $holder has held $link for five minutes"
		fi
		sleep 0.1 2>/dev/null || sleep 1
	done
	trap 'rm -f "$link"; rmdir "$root" 2>/dev/null' EXIT
	trap 'exit 1' HUP INT PIPE QUIT TERM
}

# is_launch PID tells a run of this script from a process that was given its id later.
is_launch() {
	kill -0 "$1" || return
	{ tr '\0' ' ' <"/proc/$1/cmdline" || ps -ww -o args= -p "$1" || say dl-git; } | grep -q dl-git
} 2>/dev/null

registered() { git worktree list --porcelain | grep -qxF "worktree $tree"; }

# A worktree's folder outlives a repository that is deleted and cloned again.
disowned() { fail "the repository no longer knows the worktree in $tree"; }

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
		registered || disowned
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
	remote=$(first_remote)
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
	refs=$(within 15 git ls-remote --symref "$remote" HEAD "refs/heads/$branch") || return
	if say "$refs" | grep -v '^ref:' | cut -f 2 | grep -qxF "refs/heads/$branch"; then
		want=$branch
	else
		want=$(say "$refs" | sed -n 's|^ref: refs/heads/\([^[:space:]]*\).*|\1|p')
		[ -n "$want" ] || return 0
		default=refs/remotes/$remote/$want
	fi
	within 240 git fetch --quiet "$remote" "+refs/heads/$want:refs/remotes/$remote/$want"
}

# ours fails unless dl made a worktree for the branch.
ours() {
	registered && return
	[ ! -e "$tree/.git" ] || disowned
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
			cd "$tree" || exit
			# The stash and the other branches belong to the whole repository.
			stashes=$(git stash list --format=%gs) || exit
			! say "$stashes" | grep -qF -e "On $branch:" -e "WIP on $branch:" || say "unsaved stashed changes"
			now=$(git symbolic-ref --quiet HEAD)
			# A worktree inside this one goes with it, even under an ignored path.
			list=$(worktrees) || exit
			say "$list" | while IFS= read -r path; do
				case $path/ in "$tree"/*) [ -d "$path" ] || continue ;; *) continue ;; esac
				cd "$path" && checkout_work || exit
				unpushed HEAD --not --remotes --glob='refs/dl/*' --exclude="${now#refs/heads/}" --branches
			done
		) || exit
		[ -z "$unsaved" ] || { say "$unsaved" && return; }
	fi
	git -C "$common" worktree remove --force --force "$tree" >&2
}

# survey DIR OUTSIDE STAYS looks through a repository and all its worktrees.
survey() {
	outside=$2 stays=$3
	cd "${1:-.}" || exit
	# A damaged clone must not pass for a repository further up.
	[ -z "$1" ] || vet
	repository_work
	list=$(worktrees) && common=$(git rev-parse --absolute-git-dir) && own=$(git rev-parse --show-toplevel) || exit
	say "$list" | while IFS= read -r path; do
		# A repository that is itself a submodule is listed by its git folder.
		[ "$path" != "$common" ] || path=$own
		if [ -d "$path" ]; then
			cd "$path" && checkout_work || exit
			! pushable || unpushed HEAD --not --remotes --glob='refs/dl/*'
		elif [ -n "$outside" ]; then
			fail "the worktree $path cannot be seen from outside the container"
		fi
	done
}

command -v git >/dev/null || fail "git is not installed there"
"$@"
