# shellcheck disable=SC2030,SC2031 # subshells make variables local, on purpose
# The jobs that look for work which a pull does not bring. Besides the lines of hidden_edits,
# they answer with lines that other_work.go describes:
#
#	other KIND COMMIT TIME BRANCH PLACE

# other_work DIR BRANCH REPOSITORY NAME PLACE is the job that looks at the checkout that was pulled and
# at its repository. It only says whether there are other checkouts, since reading them is slow.
other_work() {
	say "clock $(date +%s)"
	[ -z "$(other_copies "$@")" ] || say checkouts
	cd "$1" || exit
	[ "$(worktrees | sed -n '$=')" = 1 ] || say checkouts
	git log --walk-reflogs --max-count=100 --no-show-signature --format='other stash %H %ct  %gd' refs/stash -- 2>/dev/null
	git for-each-ref --sort=-committerdate --count=1000 --format='other branch %(objectname) %(committerdate:unix) %(refname) ' refs/heads || exit
	# A branch that has no checkout was pulled from the repository, and not from these files.
	[ "$(git symbolic-ref --quiet HEAD)" = "${2:+refs/heads/$2}" ] || return 0
	hidden_edits
	submodules_work ''
}

# submodules_work PREFIX answers for each submodule that has edits, or a commit that its remotes lack.
submodules_work() {
	submodules | while IFS= read -r module; do
		[ ! -e "$module/.git" ] || (
			cd "./$module" && [ -z "$(git rev-parse --show-cdup)" ] || exit
			! has_edits || say "other submodule    $1$module"
			git rev-list --max-count=1 HEAD --branches --not --remotes -- | while read -r commit; do
				say "other submodule $commit   $1$module"
			done
			submodules_work "$1$module/"
		) </dev/null
	done
	return 0
}

has_edits() { [ -n "$(read_git status --porcelain --untracked-files=normal --ignore-submodules=dirty | head -n 1)" ]; }

# other_checkouts DIR BRANCH REPOSITORY NAME PLACE is the job that looks at the other worktrees of
# the repository in DIR, which may be "", and at the copies other than DIR.
other_checkouts() {
	other_copies "$@" | each_at_once copy_work
	[ -n "$1" ] && cd "$1" || return 0
	worktrees | each_at_once worktree_work "$PWD" "$2"
}

other_copies() (
	[ -n "$3" ] || return 0
	locate_copy "$3" "$4" "$5"
	for other in "$copies"/*; do
		[ "$other" = "$1" ] || [ ! -f "$other/.git/dl.v1/sent" ] || say "$other"
	done
)

# each_at_once COMMAND... runs a command in each folder of its input, eight at a time.
each_at_once() (
	running=0
	while IFS= read -r folder; do
		(cd -P "$folder" && "$@") </dev/null 2>/dev/null &
		[ $(((running += 1) % 8)) != 0 ] || wait
	done
	wait
)

# worktree_work DIR BRANCH answers for a worktree other than the pulled one, if it has edits or is on no branch.
worktree_work() {
	on=$(git symbolic-ref --quiet HEAD)
	[ "$PWD $on" != "$1 ${2:+refs/heads/$2}" ] && [ -e .git ] || return 0
	if has_edits; then
		say "other worktree   $on $PWD"
	elif [ -z "$on" ]; then
		say "other worktree $(git rev-parse HEAD)   $PWD"
	fi
}

# copy_work answers for a copy that is neither as it was sent nor as it was last pulled.
copy_work() {
	read -r _ _ on <.git/dl.v1/sent
	saved_snapshot "$PWD/.git" >/dev/null || say "other copy   $on $PWD"
}
