# The jobs that remove the worktree for a branch.

# remove BRANCH FOLDER PLACE deletes the worktree, unless it answers with a
# process that uses it or with work that only it holds. It keeps the files that git does not have.
remove() {
	choose "$@"
	registered || disowned
	if [ -e "${tree:?}" ]; then
		! in_use "$tree" || [ -n "${judging-}" ] || return 0
		now=$(git -C "$tree" symbolic-ref --quiet --short HEAD)
		[ ! -e "$tree/.git" ] || restore_files >&2 || exit
		work=$(stashes_of_branch && folder_work "$tree") || exit
	else
		now='' work=$(vanished_work "$tree") || exit
	fi
	if [ -n "$work" ]; then
		say "$work"
		say "keeps $now"
	elif [ -z "$judging" ]; then
		[ ! -e "$tree" ] || keep_files "$tree" "$removed" || exit
		delete
	fi
}

# forget BRANCH FOLDER PLACE frees the branch from a worktree whose folder was moved or deleted
# by hand. That deletes the worktree's git folder, so it fails if work is in there.
forget() {
	locate "$@"
	cd "${common:?}" || exit
	registered && [ ! -e "$tree" ] || return 0
	work=$(vanished_work "$tree") || exit
	[ -z "$work" ] ||
		fail branch "its worktree $tree is gone, but git still holds work done there; move the folder back, or see that work with dl rm -b"
	git worktree remove --force --force "$tree" >&2
}

# discard BRANCH FOLDER PLACE deletes the worktree, whatever it holds.
discard() {
	choose "$@"
	# With no .git file, it is what is left of a removal that failed half-way.
	registered || [ ! -e "$tree/.git" ] || disowned
	delete
}

# choose sets tree and removed, and fails unless dl made a worktree for the branch.
choose() {
	locate "$@"
	if [ "$3" = nested ]; then removed=${root:?}/removed.v1; else removed=${XDG_DATA_HOME:-$HOME/.local/share}/dl/removed.v1; fi
	follow_rename
	# The job may have started inside the worktree.
	cd "${common:?}" || exit
	if registered || [ -e "$tree" ]; then return; fi
	other=$(checkout_of_branch)
	[ -z "$other" ] || fail branch "it is checked out at $other, which dl did not make"
	fail branch "there is none"
}

# stashes_of_branch reports what was stashed in the worktree, under the name that
# it was made for or the one that it has now. The rest of the stash is others'.
stashes_of_branch() {
	stashes=$(git -C "$tree" stash list --format='%gd %gs') || exit
	for name in "${branch:?}" "${now:-$branch}"; do
		say "$stashes" | LC_ALL=C grep -F -e "} On $name:" -e "} WIP on $name:" | report stash
	done
}

# delete moves the folder aside first. So a removal that fails or is cut short
# leaves no half of a worktree, and the next one clears up after it.
delete() {
	trash=${root:?}/.removed
	if [ -e "$tree" ]; then
		move_aside "$tree"
		find "$aside" -name .git -type f -exec rm -f {} + 2>/dev/null
	fi
	worktrees | while IFS= read -r path; do
		! is_under "$path" "$tree" || git worktree remove --force --force "$path" >&2 || exit
	done || exit
	rm -f "$tree.unfinished"
	empty_trash
}

# move_aside FOLDER moves a folder into aside, a new one in $trash.
move_aside() {
	[ -w "$1" ] || chmod u+w "$1"
	mkdir -p "$trash" && aside=$(mktemp -d "$trash/XXXXXX") && mv "$1" "$aside/tree" || exit
}

# empty_trash also deletes what has expired in $removed.
empty_trash() {
	expire "$removed"
	rm -rf "$trash" 2>/dev/null && return
	# Files keep their modes, since they may be hard links into a shared store.
	find "$trash" -type d ! -perm -700 -exec chmod u+rwx {} \; 2>/dev/null
	rm -rf "$trash" 2>/dev/null || say "left $trash"
}
