# The checks before a landing. Nothing here changes the checkout, and git writes only in $scratch:
#
#	old, new   indexes of the files that go, and of those that come
#	stage      the files that come, as they will be on disk
#	next       the checkout's next index, if that changes
#
# A list of paths has them as git quotes them, or else ends each with a NUL.

# The file $leave lists paths that the landing is not to delete. originals names an earlier landing's
# folder of saved files, which take the place of git's versions. obstacles says what to do about
# a file that is not as expected: "refuse", "skip", or "adopt" it if it has the right bytes.
leave=/dev/null originals='' obstacles=refuse

# prepare FROM TO fails unless the checkout can go from one snapshot to the other with nothing lost.
prepare() {
	list_changes "$1" "$2"
	prepare_index "$2"
	# The sums come first, so that an edit either fails the check here or changes its sum.
	list_going
	check_unchanged "$1"
	sort_changes
	stage_files "$2"
	check_the_way
	saved=''
	if [ -s "$scratch/replaced" ] || [ -s "$scratch/deleted" ]; then
		mkdir -p "$own/saved.v1" && saved=$(mktemp -d "$own/saved.v1/$(date +%Y-%m-%d).XXXXXX") || exit
		saved=${saved##*/}
	fi
}

# list_changes FROM TO makes the indexes old and new. A submodule's folder is never replaced.
list_changes() {
	rm -rf "$scratch/old" "$scratch/new" "$scratch/next" "$scratch/stage" && mkdir "$scratch/stage" || exit
	diff_trees "$1" "$2" >"$scratch/changes" || exit
	LC_ALL=C sed -n 's/^:\(1[02]0[0-7]*\) [0-7]* \([0-9a-f]*\) [0-9a-f]* ./\1 \2/p' "$scratch/changes" | with_index old update-index --index-info || exit
	LC_ALL=C sed '/^:160000 160000 /d' "$scratch/changes" | add_to_new
	{ cat "$leave" && with_index old diff-files --name-only --diff-filter=D; } >"$scratch/absent" || exit
	[ ! -s "$scratch/absent" ] || drop_from old <"$scratch/absent"
}

# diff_trees is git diff-tree with no index, which git would otherwise spend most of its time reading.
diff_trees() { with_index none diff-tree -r --no-renames --ignore-submodules=none "$@"; }

# add_to_new reads lines of git diff-tree, and takes the later side of each.
add_to_new() {
	LC_ALL=C sed 's/^:[0-7]* \([0-7]*\) [0-9a-f]* \([0-9a-f]*\) ./\1 \2/' | with_index new update-index --index-info || exit
}

drop_from() { with_index "$1" update-index --force-remove --stdin || exit; }

# not_among LIST is the opposite of among.
not_among() { LC_ALL=C awk -F '\t' 'FILENAME == ARGV[1] { listed[$0]; next } !($NF in listed)' "$1" -; }

# marked INDEX prints the paths at which git does not look: those marked skip-worktree or assume-unchanged.
marked() { with_index "$1" ls-files -v | LC_ALL=C sed -n 's/^[Sa-z] //p'; }

# prepare_index TO makes the index next. It keeps committed files that a sparse checkout leaves
# out from being written. An uncommitted one is written, since only the file can hold that change.
prepare_index() {
	index=index
	if [ "$(tree_of "$1~")" != "$staged" ]; then
		index=next
		copy_index next
		with_index next read-tree -m -i "$1~" || exit
		# git deletes what lies outside the patterns as it applies them, so it is given an empty folder.
		if [ -e "$gitdir/info/sparse-checkout" ]; then
			mkdir -p "$scratch/empty" && with_index next --work-tree="$scratch/empty" read-tree -m -u "$1~" || exit
		fi
	fi
	marked "$index" >"$scratch/marked"
	[ -s "$scratch/marked" ] || return 0
	with_index old ls-files >"$scratch/present" || exit
	plain_git diff-tree -r --no-renames "$1~" "$1" | among "$scratch/marked" >"$scratch/uncommitted"
	hidden=$(among "$scratch/present" <"$scratch/uncommitted" | LC_ALL=C cut -f 2 | head -n 1)
	[ -z "$hidden" ] || [ "$obstacles" = skip ] || fail hidden "$hidden"
	with_index new ls-files | among "$scratch/marked" | not_among "$scratch/present" >"$scratch/left-out"
	drop_from new <"$scratch/left-out"
	[ -s "$scratch/uncommitted" ] || return 0
	add_to_new <"$scratch/uncommitted"
	[ "$index" = next ] || copy_index next
	LC_ALL=C cut -f 2 "$scratch/uncommitted" | with_index next update-index --no-skip-worktree --stdin || exit
}

# check_unchanged FROM fails if a file that is to go is not as that snapshot has it.
check_unchanged() {
	with_index old update-index -q --refresh >/dev/null
	with_index old diff-files --name-only >"$scratch/doubtful" || exit
	[ -s "$scratch/doubtful" ] || return 0
	# A filter may give another blob each time, or the file may be as a landing wrote it. A snapshot allows for both.
	edited=$(
		untracked=/dev/null
		take_snapshot "$1" >/dev/null
		{ plain_git diff-tree -r --name-only --no-renames "$1" "$now" && marked index; } | among "$scratch/doubtful"
	) || exit
	[ -n "$edited" ] || return 0
	[ "$obstacles" = skip ] || fail edited "$(say "$edited" | head -n 1)"
	say "$edited" | while IFS= read -r file; do
		[ ! -e "$own/saved.v1/$originals/files/$file" ] ||
			say "note $file was saved as an update replaced it, and may lack some of your text; the file before that is $own/saved.v1/$originals/files/$file"
	done
	say "$edited" | drop_from old
	say "$edited" | drop_from new
	list_going
}

# list_going lists the files of the index old, and takes their sums.
list_going() { with_index old ls-files -z >"$scratch/going" && sum_files <"$scratch/going" >"$scratch/sums" || exit; }

# sort_changes makes the lists deleted, replaced and added.
sort_changes() {
	old=$(with_index old write-tree --missing-ok) && new=$(with_index new write-tree --missing-ok) || exit
	for list in deleted:D replaced:MT added:A; do
		diff_trees -z --name-only --diff-filter="${list#*:}" "$old" "$new" >"$scratch/${list%:*}" || exit
	done
}

# stage_files TO has git write the new files, so that a filter which fails or a full disk stops the landing now.
stage_files() {
	if LC_ALL=C grep -q '\.gitattributes' "$scratch/changes"; then
		# git prefers the attributes on disk to the index's, so it must not see the old ones.
		with_index whole read-tree "$1" && with_index new ls-files -z | with_index whole --work-tree="$scratch/stage" checkout-index -z --stdin
	else
		with_index new checkout-index --all --prefix="$scratch/stage/"
	fi || exit
	list_regular "$old" "$new" "$scratch/stage"
	[ ! -s "$scratch/replaced" ] || keep_private <"$scratch/replaced"
	[ -n "$originals" ] && [ -d "$own/saved.v1/$originals/files" ] || return 0
	(cd "$own/saved.v1/$originals/files" && find . ! -type d -print0) | (cd "$scratch/stage" && xargs -0 rm -f)
	cp -PR "$own/saved.v1/$originals/files/." "$scratch/stage" || exit
}

# keep_private reads paths. If only its owner can read such a file, so it will be with the staged one.
keep_private() {
	# shellcheck disable=SC2016 # for the inner shells
	stage=$scratch/stage xargs -0 sh -c 'for path; do shift; set -- "$@" "./$path"; done
		find "$@" -prune -type f ! -perm -040 ! -perm -004 -exec sh -c "$0" sh {} +' \
		'cd "$stage" && for path; do [ -h "$path" ] || chmod go-rwx "$path"; done' 2>/dev/null
}

# check_the_way fails if a file that is to be added would replace one that the snapshot lacks, as it does an ignored one.
check_the_way() {
	[ -s "$scratch/added" ] || return 0
	# A folder is in the way if anything in it is to stay, and a file unless it is to go.
	# The disk may find a file that is to go under the new name, as README under readme. icase knows only ASCII, so the inode is the last resort.
	# shellcheck disable=SC2016 # for the inner shell
	blocker=$(GIT_INDEX_FILE=$scratch/old deleted=$scratch/deleted stage=$scratch/stage obstacles=$obstacles xargs -0 sh -c 'for added; do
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
			inode=$(ls -di "./$path" | LC_ALL=C awk "{ print \$1; exit }")
			! { [ -s "$deleted" ] && xargs -0 ls -di -- <"$deleted" 2>/dev/null | LC_ALL=C grep -q "^ *$inode "; } || continue
		fi
		# A submodule takes the repository that is in its folder.
		if [ "$obstacles" = skip ] || { [ ! -h "$path" ] && [ -e "$path/.git" ] && [ "$path" = "$added" ] && [ -d "$stage/$path" ] && [ ! -h "$stage/$path" ]; } ||
			{ [ "$obstacles:$path" = "adopt:$added" ] && [ -f "$path" ] && cmp -s "./$path" "$stage/$path"; }; then
			rm -rf "$stage/$added"
		else
			printf "%s\n" "$path"
			exit
		fi
	done' sh <"$scratch/added") || exit
	[ -z "$blocker" ] || fail in-the-way "$(say "$blocker" | head -n 1)"
}
