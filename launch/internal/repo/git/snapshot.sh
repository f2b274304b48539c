# Snapshots of the checkout in the current directory. snapshot.go describes them.
# Taking one adds objects to the repository, and changes nothing else in it.

export GIT_NO_REPLACE_OBJECTS=1

# max_loose_files is the limit, in bytes, for the untracked files of a snapshot.
max_loose_files=104857600

# plain_git ARG... runs git with no hook, and with none of the settings that would
# make it overlook a file or write outside the index that it is given.
plain_git() {
	git -c core.hooksPath=/dev/null -c core.splitIndex=false -c core.safecrlf=false -c core.ignoreStat=false \
		-c submodule.recurse=false -c checkout.workers=0 -c core.quotePath=true "$@"
}

# with_index NAME ARG... is plain_git on one of the job's own indexes. In cone mode git overlooks the
# filters of a folder outside the cone, so that is off but for the checkout's next index.
with_index() (
	export GIT_INDEX_FILE="$scratch/$1"
	if [ "$1" = next ]; then shift; else shift && set -- -c core.sparseCheckoutCone=false "$@"; fi
	plain_git "$@"
)

# open_checkout GITDIR sets gitdir, own (dl's folder in it) and scratch, a folder
# that lasts as long as the job.
open_checkout() {
	offline
	gitdir=$1 own=$1/dl.v1 untracked=''
	for scratch in "$gitdir"/dl-scratch.*; do
		[ ! -d "$scratch" ] || kill -0 "${scratch##*.}" 2>/dev/null || rm -rf "$scratch"
	done
	scratch=$gitdir/dl-scratch.$$ on_close=:
	trap close_checkout EXIT
	trap 'exit 1' HUP INT PIPE QUIT TERM
	mkdir -p "$scratch" 2>/dev/null || fail read-only "cannot write in $gitdir"
}

# close_checkout first calls on_close, with which land.sh frees its locks.
close_checkout() {
	"$on_close"
	rm -rf "$scratch"
}

# position prints the commit that is checked out, if there is one yet, a colon, and
# the branch, if there is one.
position() {
	at=$(git rev-parse --quiet --verify HEAD) on=$(git symbolic-ref --quiet HEAD)
	say "$at:${on#refs/heads/}"
}

# take_snapshot [SNAPSHOT...] sets now, staged, head, branch and operation. It takes the
# untracked files that the file $untracked lists, or else all that git does not ignore.
#
# A file of an earlier SNAPSHOT is included even if it is ignored, so that a rule
# which only this side has does not make it look deleted. A gitlink is not, since it would hide the files in its folder.
take_snapshot() {
	read_position
	for earlier; do
		missing=$(with_index index diff-index --cached --diff-filter=D --no-renames "$earlier" --) || exit
		[ -z "$missing" ] || ! ignores_case || missing=$(say "$missing" | still_so_spelt "$earlier") || exit
		[ -z "$missing" ] || say "$missing" | LC_ALL=C sed '/^:160000 /d; s/^:\([0-7]*\) [0-7]* \([0-9a-f]*\) [0-9a-f]* D/\1 \2/' |
			with_index index update-index --index-info || exit
	done
	read_edits
	if [ -n "$untracked" ]; then cat "$untracked"; else list_untracked; fi >"$scratch/untracked" || exit
	if [ -s "$scratch/untracked" ]; then
		measure "$scratch/untracked" "the untracked files"
		with_index index update-index -z --add --remove --replace --stdin <"$scratch/untracked" || exit
	fi
	[ ! -s "$scratch/untracked" ] || ! ignores_case || for earlier; do part_merged_folders "$earlier"; done
	[ ! -s "$own/written.v1" ] || read_written
	[ ! -f .gitmodules ] || keep_staged_gitlinks
	# One that began while the files were read may have changed them.
	[ -n "$operation" ] || operation=$(operation_in_progress)
	files=$(with_index index write-tree --missing-ok) && now=$(seal "$head" "$staged" "$files") || exit
}

# ignores_case succeeds if the checkout's disk does.
ignores_case() { [ -e "$gitdir/head" ]; }

# still_so_spelt SNAPSHOT copies those lines of git diff-index whose file the disk has under that very name.
# It finds README after a rename to readme too, and the snapshot would have both.
still_so_spelt() {
	with_index index diff-index --cached --diff-filter=D --no-renames --name-only -z "$1" -- | spelt_on_disk index >"$scratch/spelt" &&
		among "$scratch/spelt"
}

# spelt_on_disk INDEX reads paths, and prints those that the index lacks and that the disk has under that very name.
spelt_on_disk() { GIT_INDEX_FILE=$scratch/$1 xargs -0 git -c core.quotePath=true --literal-pathspecs ls-files --others --; }

# part_merged_folders SNAPSHOT gives an untracked file its path in that snapshot back, if that has both Docs
# and docs. The disk has put their files in one folder, which would look like a move.
part_merged_folders() {
	plain_git ls-tree -r --name-only "$1" >"$scratch/earlier" || exit
	with_index index diff-index --cached --diff-filter=A --no-renames "$staged" -- | LC_ALL=C awk -F '\t' '
		function key(path) { match(path, "[^/]*$"); return tolower(substr(path, 1, RSTART - 1)) substr(path, RSTART) }
		function unquoted(path) { sub(/^"/, "", path); return path }
		FILENAME == ARGV[1] {
			had[$0]; spelling[key($0)] = $0
			for (folder = unquoted($0); sub("/[^/]*$", "", folder);) folders[folder]
			next
		}
		!($2 in had) && key($2) in spelling {
			old = spelling[key($2)]
			for (folder = unquoted($2); sub("/[^/]*$", "", folder) && index(unquoted(old), folder "/") != 1;) outermost = folder
			split($1, entry, " ")
			if (outermost in folders) print "0 " entry[3] "\t" $2 "\n" entry[2] " " entry[4] "\t" old
		}' "$scratch/earlier" - | with_index index update-index --index-info || exit
}

# among LIST copies those lines of its input whose path, the part after any tab, is in the file LIST.
among() { LC_ALL=C awk -F '\t' 'FILENAME == ARGV[1] { listed[$0]; next } $NF in listed' "$1" -; }

# keep_staged_gitlinks leaves out where each submodule's HEAD is now, which is for that one's own snapshot to say.
keep_staged_gitlinks() {
	with_index index diff-index --cached --ignore-submodules=none "$staged" -- | LC_ALL=C sed -n 's/^:160000 160000 \([0-9a-f]*\) [0-9a-f]* M/160000 \1/p' |
		with_index index update-index --index-info || exit
}

# list_untracked leaves out a copy's carried files. Only a rule on the command line prevails over every .gitignore.
list_untracked() {
	if [ -f "$own/carried.rules" ]; then
		while IFS= read -r rule; do set -- "$@" "--exclude=$rule"; done <"$own/carried.rules"
	fi
	with_index index ls-files -z --others --exclude-standard "$@"
}

# read_position sets staged, head, branch and operation, and copies the index to the scratch one.
read_position() {
	head=$(position) && branch=${head#*:} head=${head%%:*}
	operation=$(operation_in_progress)
	copy_index index
	if ! staged=$(with_index index write-tree --missing-ok 2>/dev/null); then
		[ -n "$(with_index index ls-files --unmerged)" ] || with_index index write-tree --missing-ok || exit
		operation=${operation:-a conflict} staged=$(tree_of "$head") || exit
	fi
}

# copy_index NAME keeps the index's time, by which git knows which entries it cannot trust.
copy_index() {
	if [ -e "$gitdir/index" ]; then cp -p "$gitdir/index" "$scratch/$1"; else rm -f "$scratch/$1"; fi || exit
}

# read_edits updates the scratch index from the files, also outside a sparse checkout if git is new enough.
read_edits() {
	! ignores_case || with_index index ls-files -v --stage >"$scratch/unread" || exit
	{ [ -e "$gitdir/info/sparse-checkout" ] && with_index index add --update --sparse 2>/dev/null; } ||
		with_index index add --update >&2 || exit
	ignores_case || return 0
	list_twins >"$scratch/twins" || exit
	[ ! -s "$scratch/twins" ] || read_twins
}

# list_twins prints the staged entries that share one file on this disk, each after a key for that file. awk folds
# only ASCII, so for any other path the key is the inode that git has just recorded.
list_twins() {
	with_index index ls-files --debug -- '*[! -~]*' | LC_ALL=C awk -F '\t' '
		FILENAME != ARGV[2] {
			if (/^"/) path = tolower($0); else if ($2 ~ /^ino: [1-9]/) inode[path] = $2
			next
		}
		!sub(/^H /, "") { next }
		{ key = tolower($2); if (key in inode) key = inode[key]; line = key "\t" $0 }
		key in first { print first[key] line; first[key] = ""; next }
		{ first[key] = line "\n" }' - "$scratch/unread"
}

# read_twins gives the one file that the disk has for README and readme to the name that it bears.
# The other stays as it is staged. git add picks either or both, and so would send one's text as the other's.
read_twins() {
	LC_ALL=C cut -f 2,3 "$scratch/twins" | with_index twins.index update-index --index-info || exit
	with_index twins.index ls-files -z | spelt_on_disk none >"$scratch/spelt" || exit
	among "$scratch/spelt" <"$scratch/twins" >"$scratch/bearers" || exit
	LC_ALL=C awk -F '\t' 'FILENAME == ARGV[1] { present[$1]; next } $1 in present { print $2 "\t" $3 }' "$scratch/bearers" "$scratch/twins" |
		with_index index update-index --index-info || exit
	LC_ALL=C cut -f 3 "$scratch/bearers" | with_index index update-index --stdin || exit
}

# read_written keeps git from converting what a landing wrote, which would look like an edit. $own/written.v1
# has a line "BYTES BLOB<tab>PATH" for each such file. While it has those bytes, it counts as that blob. Once
# it is edited, git reads it with the blob in the index, and so keeps the blob's line ends.
read_written() {
	with_index index ls-files -v --stage | LC_ALL=C awk -F '\t' '
		NR == FNR { written[$2] = $1; next }
		/^H 100/ && $2 in written { split(written[$2], id, " "); print id[1], substr($1, 3, 6), id[2] "\t" $2 }
	' "$own/written.v1" - >"$scratch/written" || exit
	LC_ALL=C cut -d ' ' -f 2- "$scratch/written" | with_index index update-index --index-info || exit
	read_edits
	LC_ALL=C cut -f 2 "$scratch/written" | git hash-object --no-filters --stdin-paths |
		LC_ALL=C awk 'NR == FNR { line[NR] = $0; next } index(line[FNR], $0 " ") == 1 { print substr(line[FNR], length($0) + 2) }' "$scratch/written" - |
		with_index index update-index --index-info || exit
}

report_snapshot() {
	say "now $now $branch"
	say "head $head"
	[ -z "$operation" ] || say "operation $operation"
}

# report_stash answers with the latest entries of the stash, the newest first.
report_stash() { git rev-list --walk-reflogs --max-count=16 refs/stash -- 2>/dev/null | LC_ALL=C sed 's/^/stash /'; }

operation_in_progress() {
	if [ -d "$gitdir/rebase-merge" ] || [ -d "$gitdir/rebase-apply" ]; then
		say "a rebase"
	elif [ -e "$gitdir/MERGE_HEAD" ]; then
		say "a merge"
	elif has_pseudoref CHERRY_PICK_HEAD || has_pseudoref REVERT_HEAD; then
		say "a cherry-pick or revert"
	fi
}

# has_pseudoref NAME starts git only for a reftable, which keeps no file of that name.
has_pseudoref() { [ -e "$gitdir/$1" ] || { [ -d "$gitdir/reftable" ] && git rev-parse --quiet --verify "$1" >/dev/null; }; }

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
	case $sizes in (over\ * | *"${newline}over "*) fail too-large "$2 take $(say "$sizes" | LC_ALL=C sed -n 's/^over //p')" ;; esac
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

# look GITDIR is the job that answers with a snapshot. Its input lists the untracked files to take.
look() {
	open_checkout "$1"
	untracked=-
	take_snapshot
	report_snapshot
}
