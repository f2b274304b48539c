# shellcheck shell=sh disable=SC2034,SC2154 # the job sets common, and reads root
# Where dl keeps the worktrees of a repository.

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
