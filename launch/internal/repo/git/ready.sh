# The job that finds a worktree in which there is nothing to do.

# ready BRANCH FOLDER PLACE answers as ensure would, if that would make, mend and say
# nothing. Otherwise it fails. A launch waits for it, so it takes no lock and as a rule runs git once.
ready() {
	found=$(git rev-parse --git-common-dir --show-prefix) || exit
	common=$(cd "${found%%"$newline"*}" && pwd -P) || exit
	case $found in (*"$newline"*) prefix=${found#*"$newline"} ;; (*) prefix= ;; esac
	choose_root "$3"
	tree=$(cd "$root/$2" && pwd -P) || exit
	[ ! -L "$common/dl.lock" ] && [ ! -e "$common/dl.lock" ] && [ ! -e "$tree.unfinished" ] || exit

	# The worktree and its folder in the repository must name each other.
	follow_link "$tree/.git" && gitdir=$target && follow_link "$gitdir/gitdir" && IFS= read -r head <"$gitdir/HEAD" || exit
	[ "${gitdir%/*}" = "$common/worktrees" ] && [ "$target" = "$tree/.git" ] && [ -s "$gitdir/index" ] || exit
	# With a reftable, that file is only a placeholder.
	if [ -d "$gitdir/reftable" ]; then
		head="ref: $(git -C "$tree" symbolic-ref --quiet HEAD)" || head=$(git -C "$tree" rev-parse HEAD) || exit
	fi
	case $head in ("ref: refs/heads/$1" | [0-9a-f]*) say "dir $tree${prefix:+/${prefix%/}}${newline}top $tree" ;; (*) exit 1 ;; esac
}
