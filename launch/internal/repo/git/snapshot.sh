# shellcheck shell=sh
# shellcheck disable=SC2034 # the files of a job share their variables
# Snapshots of the checkout in the current directory. snapshot.go describes them.
# Taking one adds objects to the repository, and changes nothing else in it.

export GIT_NO_REPLACE_OBJECTS=1

# max_loose_files is the limit, in bytes, for the untracked files of a snapshot.
max_loose_files=104857600

# plain_git ARG... runs git with no hook, and with none of the settings that would
# make it overlook a file or write outside the index that it is given.
plain_git() {
	git -c core.hooksPath=/dev/null -c core.splitIndex=false -c core.safecrlf=false -c core.ignoreStat=false \
		-c submodule.recurse=false -c checkout.workers=0 "$@"
}

# scratch_git ARG... is plain_git on this job's own copy of the index.
scratch_git() (
	export GIT_INDEX_FILE="$scratch/index"
	plain_git "$@"
)

# open_checkout GITDIR sets gitdir, own (dl's folder in it) and scratch, a folder
# that lasts as long as the job.
open_checkout() {
	gitdir=$1 own=$1/dl.v1 unpublished=''
	for scratch in "$gitdir"/dl-scratch.*; do
		[ ! -d "$scratch" ] || kill -0 "${scratch##*.}" 2>/dev/null || rm -rf "$scratch"
	done
	scratch=$gitdir/dl-scratch.$$ held=''
	trap close_checkout EXIT
	trap 'exit 1' HUP INT PIPE QUIT TERM
	mkdir -p "$scratch" 2>/dev/null || fail read-only "cannot write in $gitdir"
}

# close_checkout also frees the locks of land.sh, if the job holds them.
close_checkout() {
	[ -z "$held" ] || release_checkout
	rm -rf "$scratch"
}

# position prints the commit that is checked out, if there is one yet, a colon, and
# the branch, if there is one.
position() {
	at=$(git rev-parse --quiet --verify HEAD) on=$(git symbolic-ref --quiet HEAD)
	say "$at:${on#refs/heads/}"
}

# take_snapshot [SNAPSHOT...] sets now, head, branch and operation. It leaves the
# scratch index holding every file of the snapshot, and the index that it started
# from in $scratch/original.
#
# A file of an earlier SNAPSHOT is included even if it is ignored, so that a rule
# which only this side has does not make it look deleted.
take_snapshot() {
	head=$(position) && branch=${head#*:} head=${head%%:*}
	operation=$(operation_in_progress)
	rm -f "$scratch/index" "$scratch/original"
	# The copy keeps the index's time, by which git knows which entries it cannot trust.
	if [ -e "$gitdir/index" ]; then
		cp -p "$gitdir/index" "$scratch/original" && cp -p "$scratch/original" "$scratch/index" || exit
	fi
	if ! staged=$(scratch_git write-tree 2>/dev/null); then
		[ -n "$(scratch_git ls-files --unmerged)" ] || scratch_git write-tree || exit
		operation=${operation:-a conflict} staged=$(tree_of "$head") || exit
	fi
	for earlier; do
		missing=$(scratch_git diff-index --cached --diff-filter=D --no-renames "$earlier" --) || exit
		[ -z "$missing" ] || say "$missing" | LC_ALL=C sed 's/^:\([0-7]*\) [0-7]* \([0-9a-f]*\) [0-9a-f]* D/\1 \2/' |
			scratch_git update-index --index-info || exit
	done
	scratch_git add --update >&2 && scratch_git ls-files -z --others --exclude-standard >"$scratch/untracked" || exit
	if [ -s "$scratch/untracked" ]; then
		measure "$scratch/untracked" "the untracked files"
		scratch_git update-index -z --add --remove --replace --stdin <"$scratch/untracked" || exit
	fi
	files=$(scratch_git write-tree) && now=$(seal "$head" "$staged" "$files") || exit
}

report_snapshot() {
	say "now $now $branch"
	say "head $head"
	[ -z "$operation" ] || say "operation $operation"
}

operation_in_progress() {
	if [ -d "$gitdir/rebase-merge" ] || [ -d "$gitdir/rebase-apply" ]; then
		say "a rebase"
	elif [ -e "$gitdir/MERGE_HEAD" ]; then
		say "a merge"
	elif [ -e "$gitdir/CHERRY_PICK_HEAD" ] || [ -e "$gitdir/REVERT_HEAD" ]; then
		say "a cherry-pick or revert"
	fi
}

# measure LIST WHAT fails if the files that LIST names are over the limit, before
# git has read any. It answers with each repository among them, which git lists as
# a folder and leaves out of the snapshot.
measure() {
	sizes=$(
		unset BLOCK_SIZE BLOCKSIZE LS_BLOCK_SIZE QUOTING_STYLE TIME_STYLE
		LC_ALL=C xargs -0 ls -ldn -- <"$1" 2>/dev/null | LC_ALL=C sort -k 5,5nr | LC_ALL=C awk -v limit="$max_loose_files" '
			function mib(bytes) { return sprintf("%.1f MiB", bytes / 1048576) }
			{ size = $5; name = $0; for (i = 0; i < 8; i++) sub(/^[^ ]+ +/, "", name) }
			/^d.*\/$/ { print "nested " name }
			/^-/ { total += size; if (++count <= 3) largest = largest (count > 1 ? ", " : "") name " (" mib(size) ")" }
			END { if (total > limit) print "over " mib(total) ", and the limit is " limit / 1048576 " MiB; the largest: " largest }'
	) || exit
	case $sizes in (over\ * | *"
over "*) fail too-large "$2 take $(say "$sizes" | sed -n 's/^over //p')" ;; esac
	[ -z "$sizes" ] || say "$sizes"
}

# tree_of COMMIT prints the tree of a commit, or the empty tree for "".
tree_of() {
	if [ -n "$1" ]; then git rev-parse "$1^{tree}"; else git mktree </dev/null; fi
}

# seal HEAD INDEX FILES prints the snapshot with these parts. Nothing else goes into
# it, so the same state has the same id on every machine. It takes HEAD's date, since
# git walks all of a history that is newer than a commit on top of it.
seal() (
	date=1
	[ -z "$1" ] || date=$(git rev-list --timestamp --max-count=1 "$1" --) || exit
	export GIT_AUTHOR_NAME=dl GIT_AUTHOR_EMAIL='' GIT_AUTHOR_DATE="@${date%% *} +0000"
	export GIT_COMMITTER_NAME=dl GIT_COMMITTER_EMAIL='' GIT_COMMITTER_DATE="$GIT_AUTHOR_DATE"
	commit() { git -c i18n.commitEncoding=UTF-8 commit-tree --no-gpg-sign "$@"; }
	index=$(commit ${1:+-p "$1"} -m 'Staged files' "$2") && commit -p "$index" -m 'Working files' "$3"
)

# look GITDIR is the job that answers with a snapshot.
look() {
	open_checkout "$1"
	take_snapshot
	report_snapshot
}
