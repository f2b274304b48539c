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

# commits REVISIONS... prints the first few commits of a range, each before its parents.
commits() { git rev-list --date-order --oneline --max-count=4 --ignore-missing "$@" --; }

# worktree_commits reports the commits of a linked worktree that neither a remote
# nor another branch has.
worktree_commits() {
	own=$(git symbolic-ref --quiet HEAD)
	found=$(commits HEAD --glob='refs/worktree/*' --not --remotes --glob='refs/dl/*' --exclude="${own#refs/heads/}" --branches) || exit
	say "$found" | report commits
	[ -n "${stays-}" ] || left_behind HEAD
}

# repository_commits reports the stash, and the commits, tags and LFS content that no remote has.
repository_commits() {
	if has refs/stash; then
		{ git log --walk-reflogs --format='%H %gd %gs' refs/stash -- | LC_ALL=C grep . || say - refs/stash; } |
			while read -r id entry; do has "refs/dl/kept/$id" || is_vouched "$id" || say "$entry"; done | report stash
	fi
	theirs=$(say "${vouched-}" && received) || exit
	found=$(unpushed) && tags=$(own_tags) && left=$(left_behind HEAD refs/heads/) || exit
	# git keeps no record of which tags and notes a remote has, so ask it.
	if [ -z "${outside-}" ] && { [ -n "$tags$left" ] || { [ -n "$found" ] && [ -n "$(commits --exclude=refs/stash --exclude='refs/heads/*' --glob='refs/*' --not --remotes --glob='refs/dl/*')" ]; }; }; then
		theirs=$(say "$theirs" && for remote in $(git remote); do within 15 git ls-remote -- "$remote" 2>/dev/null | LC_ALL=C cut -f 1; done)
		found=$(unpushed) && tags=$(own_tags) && left=$(left_behind HEAD refs/heads/) || exit
	fi
	[ -z "${orphan-}" ] || [ -n "$found" ] || found=$(once_saved) || exit
	say "$found" | report commits
	say "$tags" | report tags
	[ -z "$left" ] || say "$left"
	[ -n "$found" ] || is_pulled_copy || lfs_content
}

# once_saved prints the commits that only dl's records call saved, and the snapshots that have a change of their own.
once_saved() {
	commits --exclude='refs/dl/*' --exclude='refs/prefetch/*' --all --not --remotes &&
		git rev-list --oneline --max-count=4 --full-history --glob='refs/dl/*' --not --remotes -- :/
}

# received prints objects that came from elsewhere, though no ref says so: the commits
# at which a shallow fetch stopped, and the tags that a copy was made with.
received() {
	shallow=$(git rev-parse --git-path shallow) || exit
	[ ! -f "$shallow" ] || cat "$shallow"
	[ -z "${orphan-}" ] || return 0
	[ -f "${GIT_DIR:-.git}/dl.v1/sent" ] && ! is_pulled_copy && IFS= read -r objects 2>/dev/null <"${GIT_DIR:-.git}/objects/info/alternates" || return 0
	git for-each-ref --format='%(objectname)' refs/tags |
		GIT_OBJECT_DIRECTORY=${objects#../../} git cat-file --batch-check | LC_ALL=C sed -n 's/ tag .*//p'
}

# is_pulled_copy succeeds in the copy that is being removed, and in a repository in it for which the command $is_saved_inside does.
is_pulled_copy() { [ -n "${pulled_copy-}" ] && { [ -z "${where-}" ] || "${is_saved_inside:-false}"; }; }

# not_theirs prints, for git's --stdin, the objects that a remote is known to have.
not_theirs() { say "${theirs-}" | LC_ALL=C sed -n 's/^./^&/p'; }

unpushed() { not_theirs | commits --stdin --exclude=refs/stash --exclude='refs/prefetch/*' --all --not --remotes --glob='refs/dl/*'; }

# own_tags prints the annotated tags that neither came with the clone nor are on a remote.
own_tags() (
	! is_pulled_copy || return 0
	refs=$(git for-each-ref --format='%(objectname) %(objecttype) %(refname)' refs/dl refs/tags) || exit
	printf '%s\n' "$theirs" "$refs" | LC_ALL=C awk '$3 !~ /^refs\/tags\// { saved[$1] = 1 } $2 == "tag" && !($1 in saved) { print substr($3, 11) }'
)

# left_behind REF... reports the commits that no ref has, and that only the logs of these
# refs remember. A REF that ends with a slash stands for all under it.
left_behind() (
	logs=$(git log --walk-reflogs --no-show-signature --ignore-missing --format='%H %gD %gs' HEAD --branches --remotes --exclude='refs/dl/tags/*' --glob='refs/dl/*' --) || exit
	# git does not walk the log of a HEAD that has no commit yet.
	unborn=$(resolves HEAD || LC_ALL=C cut -d ' ' -f 2 "$(git rev-parse --git-path logs/HEAD)" 2>/dev/null)
	judged=$(say "$logs" | judge_logs "$*") || exit
	found=$({ not_theirs && printf '%s\n' "$judged" "$unborn"; } | LC_ALL=C sed '/^$/d' | commits --stdin --not --all) || exit
	say "$found" | report reflog
)

# judge_logs REFS reads log entries, the newest first. It prints the id of each commit that the
# logs of REFS remember, and ^ID for each that is of no loss: another log has it, a clone or a
# landing brought it, or an amend or a rebase replaced it. git 2.25 words a rebase differently.
judge_logs() {
	LC_ALL=C awk -v going=" $1 " '
		function wanted(id) { if (id != "") print id }
		function spared(id) { if (id != "") print "^" id }
		NF { entry[++count] = $0 }
		END {
			for (; count; count--) {
				$0 = entry[count]; id = $1; ref = $2; why = substr($0, length(id ref) + 3)
				sub(/@[{].*/, "", ref); old = last[ref]; last[ref] = id
				if (!index(going, " " (ref ~ /^(HEAD$|refs\/(remotes|dl)\/)/ ? ref : "refs/heads/") " ") || why ~ /^(dl$|clone: )/) {
					spared(id)
				} else if (why ~ /^commit \(amend\)/) {
					spared(old); wanted(id)
				} else if (why !~ /^(rebase|pull.*(\([a-z]+\)| finished): |pull.*: checkout [0-9a-f]+$)/) {
					wanted(old); wanted(id)
					if (why ~ /^checkout: /) { branch = $NF; spared(rebased); rebased = "" }
				} else if (ref != "HEAD" || why ~ /\((fixup|squash|reword)\): /) {
					spared(old)
				} else if (why ~ /(\(start\)|^rebase|^pull[^(]*): checkout /) {
					spared(rebased); rebased = old
				} else if (why ~ /(\(abort\): |^rebase: updating HEAD$)/ || why ~ /: returning to / && branch != "" && $NF != "refs/heads/" branch) {
					# The rebase was given up, or was of another branch than the one that was checked out.
					wanted(rebased); rebased = ""
				} else if (why ~ /: returning to /) {
					spared(rebased); rebased = ""
				}
			}
			spared(rebased)
		}'
}
