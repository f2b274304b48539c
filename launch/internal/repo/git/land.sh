# Landing: changing the checkout in the current directory from one snapshot to another.
# prepare.sh makes every check, and replace.sh then changes the files.
#
# The file $own/landing names both snapshots from before the first file changes until the
# last. If a job finds one that was left behind, it takes that landing back.

# hold_checkout keeps out other jobs of dl's, and git itself by its own lock on the
# index. From here on only KILL stops the job.
hold_checkout() {
	mkdir -p "${own:?}" && lock "$own/landing.lock" || exit
	trap '' HUP INT PIPE QUIT TERM
	on_close=release_checkout
	# No other job runs now, so a lock with dl's mark was left by one that was killed.
	! holds_index || rm -f "${gitdir:?}/index.lock"
	tries=0
	# A prompt's or an editor's git status holds the lock for a moment.
	until (set -C && say dl >"$gitdir/index.lock") 2>/dev/null; do
		[ $((tries += 1)) -lt 10 ] || fail lock "$gitdir/index.lock is in the way"
		sleep 0.1 2>/dev/null || sleep 1
	done
}

holds_index() { IFS= read -r mark <"${gitdir:?}/index.lock" && [ "$mark" = dl ]; } 2>/dev/null

release_checkout() {
	! holds_index || rm -f "$gitdir/index.lock"
	rm -f "$own/landing.lock"
	on_close=:
	trap 'exit 1' HUP INT PIPE QUIT TERM
}

# land SNAPSHOT BRANCH TOKEN goes there from $now and $branch, or fails and changes nothing.
# The caller holds the checkout, and removes $own/landing.
land() {
	was=${head?}:${branch?}:${staged:?}
	read_position
	[ "$head:$branch:$staged" = "$was" ] || fail changed "it changed meanwhile"
	prepare "${now:?}" "$1"
	write_landing "$@"
	if ! reason=$(replace_files 2>&1 && move_head "$1" "$2" 2>&1); then
		(take_back)
		say "$reason" >&2
		exit 1
	fi
	say "saved ${saved?}"
	expire_saved
}

# write_landing SNAPSHOT BRANCH TOKEN records a landing. In a copy, $given is what the user's machine has sent, which SNAPSHOT may merge.
write_landing() {
	printf '%s\n' "sent ${given:-$1 $2}" "token $3" "before $now $branch" "saved ${saved-}" "after $1 $2" >"${scratch:?}/landing" && mv "$scratch/landing" "$own/landing" || exit
}

# move_head SNAPSHOT BRANCH puts the prepared index in place, and then moves HEAD.
move_head() (
	[ ! -e "$scratch/next" ] || mv "$scratch/next" "$gitdir/index" || exit
	to=$(git rev-parse --quiet --verify "$1~2")
	if [ "$to:$2" = "$head:$branch" ]; then
		return
	elif [ -z "$2" ]; then
		plain_git update-ref -m dl --no-deref HEAD "$to"
	elif [ -n "$to" ]; then
		plain_git update-ref -m dl "refs/heads/$2" "$to" && plain_git symbolic-ref -m dl HEAD "refs/heads/$2"
	else
		plain_git symbolic-ref HEAD "refs/heads/$2" && plain_git update-ref -d "refs/heads/$2"
	fi
)

# land_in_empty SNAPSHOT BRANCH TOKEN is land for a copy that is still being made, and so has nothing to lose.
land_in_empty() {
	head='' branch='' now=$(git hash-object -t tree /dev/null) || exit
	write_landing "$@"
	with_index next read-tree -m -u "$now" "$1" || exit
	list_regular "$(git rev-parse --quiet --verify "$1~2" || say "$now")" "$1" .
	note_written
	if [ "$(tree_of "$1")" != "$(tree_of "$1~")" ]; then
		# git would read each file again that is no older than the index, in case it was edited at once.
		touch -t 203701010000 "$scratch/next"
		with_index next read-tree -m -i "$1~" || exit
	fi
	move_head "$1" "$2" || exit
}

# recover takes back a landing that was cut short, if there was one.
recover() {
	[ -e "$own/landing" ] || [ -h "$own/landing.lock" ] || return 0
	hold_checkout
	[ ! -e "$own/landing" ] || (take_back) || exit
	release_checkout
}

# take_back undoes the landing that $own/landing names, by landing its first snapshot with the saved
# files. A file that has been edited since stays. After a commit or a git add, all stays.
take_back() {
	{ read -r _ first && read -r _ && read -r _ from from_branch && read -r _ originals && read -r _ after; } <"$own/landing" || after=$first
	to=${after%% *}
	to_branch=${after#"$to"} && to_branch=${to_branch# }
	if git cat-file -e "$from" 2>/dev/null && git cat-file -e "$to" 2>/dev/null; then
		read_position
		if [ -z "${operation?}" ] && is_between; then
			obstacles=skip leave=/dev/null
			prepare "$to" "$from"
			replace_files && move_head "$from" "$from_branch" || exit
		else
			say "note an earlier change to $PWD was cut short, and stays half made since there has been work in it; check its git status"
		fi
	fi
	rm -f "$own/landing"
}

# is_between succeeds if HEAD and the index are each as in $from or as in $to.
is_between() {
	case $head:$branch in
	("$(git rev-parse --quiet --verify "$from~2"):$from_branch" | "$(git rev-parse --quiet --verify "$to~2"):$to_branch") ;;
	(*) return 1 ;;
	esac
	[ "$staged" = "$(tree_of "$from~")" ] || [ "$staged" = "$(tree_of "$to~")" ]
}

# settle GITDIR is the job that recovers a checkout.
settle() {
	open_checkout "$1"
	recover
}

# check_way GITDIR FROM TO is the job that fails if a file which TO adds would replace one that FROM lacks.
check_way() {
	open_checkout "$1"
	list_changes "$2" "$3"
	sort_changes
	check_the_way
}

# check_change GITDIR FROM TO ORIGINALS is the job that fails if change would refuse now.
check_change() {
	open_checkout "$1"
	[ ! -e "$gitdir/index.lock" ] || { hold_checkout && release_checkout; }
	read_position
	originals=$4
	prepare "$2" "$3"
	[ -z "$saved" ] || rmdir "$own/saved.v1/$saved"
}

# change GITDIR FROM FROM_BRANCH TO TO_BRANCH ORIGINALS is the job that lands TO.
change() {
	open_checkout "$1"
	hold_checkout
	now=$2 branch=$3 originals=$6 head=$(git rev-parse --quiet --verify "$2~2")
	staged=$(tree_of "$2~") || exit
	land "$4" "$5" none
	rm -f "$own/landing"
}
