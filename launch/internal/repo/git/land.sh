# shellcheck shell=sh
# shellcheck disable=SC2034 # the files of a job share their variables
# Landing: changing the checkout in the current directory from one snapshot to another.
#
# The file $own/landing names both from before the first file changes until the
# last. If a job finds one that was left behind, it takes that landing back.

# hold_checkout keeps out other jobs of dl's, and git itself by its own lock on the
# index. From here on only KILL stops the job.
hold_checkout() {
	mkdir -p "${own:?}" && lock "$own/landing.lock" || exit
	trap '' HUP INT PIPE QUIT TERM
	held=yes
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
	held=''
	trap 'exit 1' HUP INT PIPE QUIT TERM
}

# land SNAPSHOT BRANCH TOKEN goes there from the snapshot that was last taken, unless
# that would lose something. The caller holds the checkout, and removes $own/landing.
land() {
	{ [ "$(position)" = "${head?}:${branch?}" ] && index_is_unchanged; } || fail changed "it changed meanwhile"
	check_the_way "$1"
	write_landing "$@"
	reason=$(move_to "$1" "$2" 2>&1) && return
	take_back
	say "$reason" >&2
	exit 1
}

write_landing() {
	printf '%s\n' "sent $1 $2" "token $3" "before ${now:?} $branch" >"${scratch:?}/landing" && mv "$scratch/landing" "$own/landing" || exit
}

# index_is_unchanged allows for git status, which rewrites the index with the same content.
index_is_unchanged() (
	[ -e "$gitdir/index" ] || return 0
	! cmp -s "$gitdir/index" "$scratch/original" || return 0
	export GIT_INDEX_FILE="$scratch/original"
	cp -p "$gitdir/index" "$GIT_INDEX_FILE" && [ "$(plain_git write-tree)" = "${staged:?}" ]
)

# check_the_way SNAPSHOT fails if a file that it adds would replace one that the last
# snapshot left out, as it does an ignored one. git would overwrite that unasked.
check_the_way() {
	git diff-tree -r -z --name-only --no-renames --diff-filter=A "$now" "$1" >"$scratch/added" || exit
	[ -s "$scratch/added" ] || return 0
	# A folder is in the way if anything in it is unknown, and a file if it is not known itself.
	# icase allows for a file system on which README takes the place of readme.
	# shellcheck disable=SC2016 # for the inner shell
	blocker=$(GIT_INDEX_FILE=$scratch/index xargs -0 sh -c 'for added; do
		path=${added%%/*}
		while [ "$path" != "$added" ] && [ -d "$path" ] && [ ! -h "$path" ]; do
			rest=${added#"$path"/}
			path=$path/${rest%%/*}
		done
		if [ -d "$path" ] && [ ! -h "$path" ]; then
			[ -n "$(git ls-files --others -- ":(literal,icase)$path")" ] || continue
		else
			[ -e "$path" ] || [ -h "$path" ] || continue
			[ -z "$(git ls-files -- ":(literal,icase)$path")" ] || continue
		fi
		printf "%s\n" "$path"
		exit
	done' sh <"$scratch/added") || exit
	[ -z "$blocker" ] || fail in-the-way "$(say "$blocker" | head -n 1)"
}

# move_to SNAPSHOT BRANCH changes the files, the index and HEAD, in that order. git
# refuses to touch a file that has changed since the last snapshot.
move_to() (
	scratch_git read-tree -m -u "$now" "$1" || exit
	[ ! -e "$gitdir/info/sparse-checkout" ] || check_sparse "$1"
	if [ "$(git rev-parse "$1^{tree}")" != "$(git rev-parse "$1~^{tree}")" ]; then
		# git would read each file again that is no older than the index, in case it was
		# edited at once. Nobody can have edited a copy that is still being made.
		[ -z "${unpublished?}" ] || touch -t 203701010000 "$scratch/index"
		scratch_git read-tree -m -i "$1~" || exit
	fi
	mv "$scratch/index" "$gitdir/index" || exit
	to=$(git rev-parse --quiet --verify "$1~2")
	if [ "$to:$2" = "$head:$branch" ]; then
		return
	elif [ -z "$2" ]; then
		plain_git update-ref -m dl --no-deref HEAD "$to"
	elif [ -n "$to" ]; then
		plain_git update-ref -m dl "refs/heads/$2" "$to" && plain_git symbolic-ref HEAD "refs/heads/$2"
	else
		plain_git symbolic-ref HEAD "refs/heads/$2" && plain_git update-ref -d "refs/heads/$2"
	fi
)

# check_sparse SNAPSHOT fails if git has not written a file that only the snapshot has, being
# uncommitted, because the checkout is sparse.
check_sparse() {
	git diff-tree -r --name-only --no-renames --diff-filter=d "$1~" "$1" >"$scratch/uncommitted" || exit
	left=$(scratch_git ls-files -t | LC_ALL=C sed -n 's/^S //p' | LC_ALL=C grep -xF -f "$scratch/uncommitted" | head -n 1)
	[ ! -s "$scratch/uncommitted" ] || [ -z "$left" ] || fail sparse "$left has uncommitted changes, and is outside this sparse checkout"
}

# recover takes back a landing that was cut short, if there was one.
recover() {
	[ -e "$own/landing" ] || [ -h "$own/landing.lock" ] || return 0
	hold_checkout
	[ ! -e "$own/landing" ] || take_back
	release_checkout
}

# take_back undoes the landing that $own/landing names. If someone has worked in the
# checkout since, it leaves all as it is, and the landing counts as part of that work.
take_back() {
	{ read -r _ to to_branch && read -r _ && read -r _ from from_branch; } <"$own/landing"
	if git cat-file -e "$from" 2>/dev/null && git cat-file -e "$to" 2>/dev/null; then
		take_snapshot "$from" "$to" >/dev/null
		if [ "$now $branch" = "$from $from_branch" ]; then
			:
		elif is_half_landed; then
			move_to "$from" "$from_branch" || exit
		else
			say "note an earlier change to $PWD was cut short, and stays half made since there has been work in it; check its git status"
		fi
	fi
	rm -f "$own/landing"
}

# is_half_landed succeeds if all of the checkout is as in $from or as in $to, but for
# files that git was about to write, which are missing or empty.
is_half_landed() {
	[ -z "${operation?}" ] || return
	case $head:$branch in
	("$(git rev-parse --quiet --verify "$from~2"):$from_branch" | "$(git rev-parse --quiet --verify "$to~2"):$to_branch") ;;
	(*) return 1 ;;
	esac
	git diff-tree --quiet "$staged" "$from~" || git diff-tree --quiet "$staged" "$to~" || return
	changes() { git diff-tree -r --no-renames "$@" | sed "s/^/$side /"; }
	{
		side=landing && changes "$from" "$to"
		side=from && changes "$from" "$now"
		side=to && changes "$to" "$now"
	} | LC_ALL=C awk -F '\t' -v empty="$(git hash-object --stdin </dev/null)" '
		{ split($1, field, " "); seen[field[1], $2] = 1 }
		field[1] == "to" && seen["from", $2] && !(seen["landing", $2] && (field[6] == "D" || field[5] == empty)) { foreign = 1 }
		END { exit foreign }'
}

# settle GITDIR is the job that recovers a checkout, and answers with a snapshot of it.
settle() {
	open_checkout "$1"
	recover
	take_snapshot
	report_snapshot
}

# check_way GITDIR SNAPSHOT is the job for check_the_way.
check_way() {
	open_checkout "$1"
	take_snapshot >/dev/null
	check_the_way "$2"
}

# change GITDIR FROM TO BRANCH is the job that lands TO on a checkout that is still FROM.
change() {
	open_checkout "$1"
	hold_checkout
	take_snapshot >/dev/null
	[ "$now" = "$2" ] || fail changed "it changed meanwhile"
	land "$3" "$4" none
	rm -f "$own/landing"
}
