# shellcheck shell=sh
# Work that only a git folder holds. Each function looks at the current repository.
# Refs under refs/dl are dl's record of what came from a remote.

# operations GITDIR reports each command that stopped half-way. Its state, which
# may include an autostash, is kept in the git folder alone.
operations() {
	{
		[ ! -d "$1/rebase-merge" ] || say "git rebase"
		if [ -e "$1/rebase-apply/applying" ]; then say "git am"; elif [ -d "$1/rebase-apply" ]; then say "git rebase"; fi
		if [ -e "$1/MERGE_HEAD" ] || resolves MERGE_AUTOSTASH; then say "git merge"; fi
		if resolves CHERRY_PICK_HEAD; then
			say "git cherry-pick"
		elif resolves REVERT_HEAD; then
			say "git revert"
		elif [ -d "$1/sequencer" ]; then
			say "git cherry-pick or revert"
		fi
		[ ! -e "$1/BISECT_START" ] || say "git bisect"
		! resolves NOTES_MERGE_PARTIAL || say "git notes merge"
	} | report operation
}

resolves() { git rev-parse --quiet --verify "$1" >/dev/null; }

# commits REVISIONS... prints the first few commits of a range.
commits() { git rev-list --oneline --max-count=4 --ignore-missing "$@" --; }

# worktree_commits reports the commits of a linked worktree that neither a remote
# nor another branch has.
worktree_commits() {
	own=$(git symbolic-ref --quiet HEAD)
	found=$(commits HEAD --glob='refs/worktree/*' --not --remotes --glob='refs/dl/*' --exclude="${own#refs/heads/}" --branches) || exit
	say "$found" | report commits
}

# repository_commits reports the stash, and the commits of any ref that no remote has.
repository_commits() {
	if has refs/stash; then
		{ git log --walk-reflogs --format='%gd %gs' refs/stash -- | grep . || say refs/stash; } | report stash
	fi
	set -- --exclude=refs/stash --exclude='refs/prefetch/*' --all --not --remotes --glob='refs/dl/*'
	# A commit at which a shallow fetch stopped came from a remote, even if no ref says so.
	shallow=$(git rev-parse --git-path shallow) || exit
	# shellcheck disable=SC2046 # one id a line
	[ ! -f "$shallow" ] || set -- "$@" $(cat "$shallow")
	found=$(commits "$@") || exit
	# git keeps no record of which tags and notes a remote has, so ask it.
	if [ -n "$found" ] && [ -z "${outside-}" ] && [ -n "$(commits --exclude=refs/stash --exclude='refs/heads/*' --glob='refs/*' --not --remotes --glob='refs/dl/*')" ]; then
		found=$(within 15 git ls-remote "$(first_remote)" 2>/dev/null | cut -f 1 | sed 's/^/^/' | commits --stdin "$@") || exit
	fi
	say "$found" | report commits
}
