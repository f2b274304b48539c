# Where dl keeps the worktrees of a repository, and how git links them to it.

# choose_root PLACE sets root to that folder, which need not exist. common is the git folder.
choose_root() {
	main=${common%/.git}
	if [ "$1" = nested ]; then
		root=$main/.dl-worktrees
	else
		sum=$(say "$common" | cksum)
		root=${XDG_DATA_HOME:-$HOME/.local/share}/dl/worktrees/${main##*/}-${sum%% *}
	fi
}

# follow_link FILE sets target to the absolute path in one of the two files by which a worktree
# and git's record of it name each other. The path may be relative, and need not exist.
follow_link() {
	IFS= read -r target <"$1" || return
	target=${target#gitdir: } base=${1%/*}
	case $target in (/*) return ;; esac
	while [ "${target#../}" != "$target" ]; do target=${target#../} base=${base%/*}; done
	target=$base/$target
} 2>/dev/null
