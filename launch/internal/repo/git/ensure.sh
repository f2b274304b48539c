# The job that finds or makes the worktree for a branch.

# ensure BRANCH FOLDER PLACE WHEN PATTERN... answers with the directory to start in. The
# ignored files that match are carried to a new worktree, and if WHEN is "always" to any.
ensure() {
	unset GIT_NO_LAZY_FETCH # a partial clone has yet to fetch the files of a new checkout
	locate "$@"
	carry=$4
	shift 4
	prefix=$(git rev-parse --show-prefix) || exit
	# This file exists from before the checkout until its submodules are done.
	unfinished=${tree:?}.unfinished
	# If git was stopped before it wrote any file, the worktree is made again.
	if [ -e "$unfinished" ] && [ "$(ls -A "$tree" 2>/dev/null)" = .git ]; then
		rm -f "$tree/.git"
	fi
	if [ -e "$tree/.git" ]; then
		reuse
	else
		[ ! -d "$tree" ] || rmdir "$tree" 2>/dev/null || disowned
		! registered || fail vanished "its worktree $tree is gone"
		other=$(checkout_of_branch)
		if [ -z "$other" ]; then
			add
		else
			[ -d "$other" ] || fail branch "it is checked out at $other, which is gone; git worktree prune forgets it"
			tree=$other
			say "note ${branch:?} is already checked out at $tree; starting there"
		fi
	fi
	[ $# = 0 ] || [ "$carry" != always ] || carry_to_worktree "$tree" "$@"
	say "dir $tree${prefix:+/${prefix%/}}"
	[ "${tree%/*}" != "${root:?}" ] || say "top $tree"
}

reuse() {
	registered || disowned
	gitdir=$(git -C "$tree" rev-parse --absolute-git-dir) || exit
	if [ -e "$unfinished" ] || [ ! -s "$gitdir/index" ]; then
		say "note the checkout of $branch was cut short; finishing it"
		: >"$unfinished"
		must restore_files
		# With no argument, checkout changes nothing and runs the hook.
		attempt git -C "$tree" checkout --quiet || warn_of_hook
		finish
	fi
	now=$(git -C "$tree" symbolic-ref --quiet HEAD)
	[ "${now:-refs/heads/$branch}" = "refs/heads/$branch" ] ||
		say "note the worktree for $branch has been switched to ${now#refs/heads/}"
}

# add locks the worktree against a prune from where its path means nothing, as
# on a container's host.
add() {
	check_spelling
	has "refs/heads/$branch" || make_branch
	: >"$unfinished"
	if ! attempt git worktree add --quiet --lock "$tree" "$branch"; then
		# git deletes the worktree after any failure but the hook's.
		if [ ! -e "$tree/.git" ]; then
			rm -f "$unfinished"
			give_up
		fi
		must restore_files
		warn_of_hook
	fi
	finish
	say made
}

# check_spelling fails if the disk takes the branch for another. git keeps each in a file, so a commit would move both.
check_spelling() {
	[ -e "${common:?}/head" ] && [ ! -d "$common/reftable" ] || return 0
	other=$(git for-each-ref --format='%(refname:strip=2)' refs/heads | grep -ixF -e "$branch" | LC_ALL=C grep -vxF -e "$branch" | head -n 1)
	[ -z "$other" ] || fail branch "the disk there ignores case, and takes it for the branch $other; name that one, or another"
}

warn_of_hook() { say "note the post-checkout hook failed: $reason"; }

finish() {
	if original=$(git rev-parse --show-toplevel 2>/dev/null); then
		copy_submodules "$original" "$tree"
	fi
	rm -f "$unfinished"
	carry=always
}

# copy_submodules FROM TO checks out, in the checkout TO, each submodule that is
# checked out in FROM. It borrows FROM's objects, so that little is downloaded.
copy_submodules() (
	cd "$2" && [ -e .gitmodules ] || return 0
	submodules | while IFS= read -r module; do
		case $module in (\"*) say "note the submodule $module is not checked out: dl cannot read its name" ;; esac
		[ -e "$1/$module/.git" ] || continue
		if [ -e "$module/.git" ] && [ -s "$(git -C "$module" rev-parse --absolute-git-dir)/index" ] || clone_submodule "$module" "$1/$module"; then
			copy_submodules "$1/$module" "$2/$module"
		else
			path=$2/$module
			say "note the submodule ${path#"$tree"/} is not checked out: $reason"
		fi
	done
)

# clone_submodule PATH ORIGINAL checks out a submodule, and records for the guard
# against lost work that its commit and its tags came from the remote.
clone_submodule() {
	submodule=$1
	if [ "$(git -C "$2" rev-parse --is-shallow-repository)" = true ]; then
		set --
	else
		set -- --reference "$2" --dissociate
	fi
	attempt within 240 git --literal-pathspecs submodule --quiet update --init --checkout --force "$@" -- "$submodule" &&
		attempt git -C "$submodule" fetch --quiet --no-recurse-submodules . '+refs/tags/*:refs/dl/tags/*' +HEAD:refs/dl/checkout
}

# attempt COMMAND... runs a command that may run hooks. If it fails, reason is the
# line of its output that says why. The output goes to a file, because the launch
# would wait for a hook's background job that held one of this job's pipes.
attempt() {
	log=${common:?}/dl.log
	"$@" </dev/null >"$log" 2>&1
	status=$?
	if [ "$status" != 0 ]; then
		output=$(cat "$log")
		reason=$(say "$output" | LC_ALL=C sed -n -e 's/^fatal: //p' -e 's/^error: //p' | head -n 1)
		[ -n "$reason" ] || reason=$(say "${output:-exit status $status}" | tail -n 1)
	fi
	rm -f "$log"
	return "$status"
}

# must COMMAND... is attempt for a command whose failure ends the job.
must() { attempt "$@" || give_up; }

give_up() {
	say "$output" >&2
	exit 1
}
