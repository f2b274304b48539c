# Making the local branch that a new worktree checks out.

# make_branch makes the branch from the remote's branch of that name, or else
# from the remote's default branch, or else from HEAD.
make_branch() {
	remote=$(first_remote) start=HEAD
	if [ -n "$remote" ]; then
		default=$(git symbolic-ref --quiet "refs/remotes/$remote/HEAD")
		refresh >/dev/null 2>&1 || say "note cannot fetch from $remote; going by what was last fetched"
		if has "refs/remotes/$remote/${branch:?}"; then
			track
			return
		fi
		! has "$default" || start=$default
	fi
	# A branch of such a name would make git take it for either.
	! has "refs/remotes/$branch" || fail branch "that names a remote's branch; leave out ${branch%%/*}/"
	! has "refs/tags/$branch" || fail branch "that is a tag, not a branch"
	git rev-parse --quiet --verify "$start" >/dev/null || fail branch "the repository has no commit yet"
	[ -z "$remote" ] || widen_refspec || exit
	must git branch --no-track "$branch" "$start"
	[ "$start" != HEAD ] || start=$(git symbolic-ref --quiet --short HEAD || git rev-parse --short HEAD)
	say "from ${start#refs/remotes/}"
}

# refresh fetches the branch if the remote has it, and else its default branch.
refresh() {
	refs=$(within 15 git ls-remote --symref "$remote" HEAD "refs/heads/$branch") || return
	if say "$refs" | LC_ALL=C grep -v '^ref:' | LC_ALL=C cut -f 2 | LC_ALL=C grep -qxF "refs/heads/$branch"; then
		want=$branch
	else
		want=$(say "$refs" | LC_ALL=C sed -n 's|^ref: refs/heads/\([^[:space:]]*\).*|\1|p')
		[ -n "$want" ] || return 0
		default=refs/remotes/$remote/$want
	fi
	within 240 git fetch --quiet --no-recurse-submodules "$remote" "+refs/heads/$want:refs/remotes/$remote/$want"
}

# track makes a branch that tracks the remote's. The settings come first, so that
# the branch never exists without them.
track() {
	widen_refspec && git config "branch.$branch.remote" "$remote" && git config "branch.$branch.merge" "refs/heads/$branch" || exit
	must git branch --no-track "$branch" "refs/remotes/$remote/$branch"
	# The clone's refspec may keep the remote's branches under another name.
	upstream=$(git for-each-ref --format='%(upstream)' "refs/heads/$branch")
	[ -z "$upstream" ] || has "$upstream" || must git update-ref "$upstream" "refs/heads/$branch"
}

# widen_refspec makes a single-branch or bare clone fetch the branch too. Without
# that, git has no upstream for it and does not record a push. The refspec is a
# pattern, since an exact one fails every fetch while the remote lacks the branch.
widen_refspec() {
	refspec="refs/heads/$branch*:refs/remotes/$remote/$branch*"
	git config --get-all "remote.$remote.fetch" | LC_ALL=C grep -qF -e 'refs/heads/*:' -e 'refs/*:' -e "$refspec" ||
		git config --add "remote.$remote.fetch" "+$refspec"
}
