# The job that lists the copies and the worktrees that dl has made. Their folders say it all, so any release may have made them.

# list_made PLACE [measure] answers with each, and with the folders that still keep files of a removal.
list_made() {
	locate_copy . . "$1"
	trees="$home/worktrees"
	if [ "$1" = nested ]; then
		common=$(git rev-parse --git-common-dir 2>/dev/null) && common=$(cd "$common" && pwd -P) || common=$(pwd -P)
		choose_root nested
		trees=${root:?}
		for dir in "$trees"/*; do list_one worktree "$dir" "${2-}"; done
	else
		for dir in "$trees"/*/*; do list_one worktree "$dir" "${2-}"; done
	fi
	for dir in "$home"/copies.v1/*/*; do list_one copy "$dir" "${2-}"; done
	for dir in "$home/removed.v1" "$trees/removed.v1"; do
		for kept in "$dir"/*; do [ ! -d "$kept" ] || { say "removed $dir" && break; }; done
	done
}

# list_one KIND FOLDER MEASURE answers with a folder, its git folder and its HEAD.
list_one() {
	[ ! -h "$2" ] && cd -P "$2" 2>/dev/null && { [ "$1" = copy ] || [ -f .git ]; } || return 0
	target=$PWD/.git
	[ "$1" = copy ] || follow_link "$target"
	printf '%s\n' "$1 $PWD" "gitdir $target"
	! read -r line <"$target/HEAD" || say "head $line"
	! read -r line <"$target/dl.v1/sent" || say "$line"
	[ -n "$3" ] || return 0
	# shellcheck disable=SC2012 # only ls sorts by time
	say "used $(date -r "$(ls -td "$PWD" "$target/index" "$target/logs/HEAD" "$target/dl.v1/sent" | head -n 1)" +%s)"
	say "size $(du -sk .)"
} 2>/dev/null
