# The jobs that read a checkout's work, for dl pull and dl diff. Each ends its answer
# with a pack. Their first four arguments say which checkout:
#
#	copy REPOSITORY NAME PLACE
#	checkout BRANCH FOLDER PLACE      with an empty BRANCH, the one that the job runs in

# read_source takes a snapshot of that checkout, and answers with it.
read_source() {
	sent=''
	if [ "$1" = copy ]; then
		locate_copy "$2" "$3" "$4"
		enter_copy
		take_snapshot "${sent:?}"
		say "pulled $(git rev-parse --quiet --verify refs/dl/pulled)"
	elif enter_checkout "$2" "$3" "$4"; then
		open_checkout "$(git rev-parse --absolute-git-dir)"
		take_snapshot
		say "dir $PWD"
		report_stash
		# A worktree that is made anew in the same folder starts its log with another line.
		say "token $(head -n 1 "${gitdir:?}/logs/HEAD" 2>/dev/null | cksum)"
	else
		has "refs/heads/$2" || fail branch "there is no branch $2"
		branch=$2 operation='' head=$(git rev-parse "refs/heads/$2") && now=$(seal "$head" "$head^{tree}" "$head^{tree}") || exit
		say "dir $PWD"
	fi
	report_snapshot
	say "format $(git config extensions.objectFormat)"
}

# enter_checkout BRANCH FOLDER PLACE goes to the top of the checkout, and fails if the branch has none.
enter_checkout() {
	if [ -z "$1" ]; then
		require_repository
		top=$(git rev-parse --show-toplevel) || exit
	else
		top=$(find_folder "$@") || exit
		branch=$1 top=${top#dir }
		[ -e "$top/.git" ] || top=$(checkout_of_branch)
		[ -d "$top" ] || return
	fi
	cd -P "$top" || exit
}

# export_work SOURCE... KNOWN... is pack_beyond for the snapshot, and for the one that a copy was sent.
export_work() {
	read_source "$@"
	shift 4
	if [ -d "$(git rev-parse --git-common-dir)/lfs/objects" ] || git config lfs.storage >/dev/null; then say lfs; fi
	[ -z "$(git rev-list --max-count=1 --ignore-missing --branches --not HEAD refs/dl/default --)" ] || say branches
	since=$sent
	printf '%s\n' "$now" ${sent:+"$sent"} | pack_beyond "$@"
}

# export_changes SOURCE... BASE HAVE... answers with two trees, and packs just the objects in which
# they differ. Without a BASE, the first is what a copy was sent, or where another checkout branched.
export_changes() {
	read_source "$@"
	base=${5:-$sent}
	shift 5
	if [ -z "$base" ]; then
		base=$(branch_point)
		# A pull would also bring any older commit that the user's machine lacks.
		known=$(known_commits "$@" 2>/dev/null)
		# shellcheck disable=SC2086 # a list of ids
		[ -z "$base" ] || [ -z "$known" ] || base=$(git merge-base "$base" $known || say "$base")
	fi
	before=$(tree_of "$base") && after=$(tree_of "$now") || exit
	say "trees $before $after"
	say over
	git diff-tree -r -t --no-renames "$before" "$after" | LC_ALL=C awk -v roots="$before $after" '
		BEGIN { sub(/ /, "\n", roots); print roots }
		$1 != ":000000" && $1 != ":160000" { print $3 }
		$2 != "000000" && $2 != "160000" { print $4 }' | git pack-objects --quiet --delta-base-offset --stdout
}

# branch_point prints the newest commit that the checkout shares with the remote's
# default branch, with the main checkout, or with where its own branch was made. If
# there is none of these, it prints the checkout's own commit.
branch_point() {
	[ -n "$head" ] || return 0
	remote=$(first_remote)
	set -- "refs/remotes/$remote/HEAD" "refs/remotes/$remote/main" "refs/remotes/$remote/master"
	main=$(git worktree list --porcelain | LC_ALL=C sed -n -e '/^$/q' -e 's/^branch //p')
	[ "$main" = "refs/heads/$branch" ] || set -- "$@" "${main:-main-worktree/HEAD}"
	case $(git log --walk-reflogs --no-show-signature --format='%gs' "refs/heads/$branch" -- 2>/dev/null | tail -n 1) in
	(*/"$branch") ;; # it was made to follow the remote's branch of the same name
	("branch: Created from "*) set -- "$@" "$(git rev-list --walk-reflogs "refs/heads/$branch" -- | tail -n 1)" ;;
	esac
	others=$(git rev-list --no-walk --ignore-missing "$@" --)
	# shellcheck disable=SC2086 # a list of ids
	git merge-base "$head" $others 2>/dev/null || say "$head"
}
