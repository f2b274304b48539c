# The only code that changes a checkout's files. It overwrites and deletes none: the old file
# is renamed into $own/saved.v1/$saved/files, and the new one takes its place only if that is free.
# So whatever is on disk at that instant is kept, with no filter.

# replace_files carries out what prepare.sh has listed. It fails if a file was saved meanwhile.
replace_files() (
	export aside="$own/saved.v1/$saved/files" stage="$scratch/stage" dl_sums="$scratch/sums"
	move_files out deleted && remove_respelt_folders && move_files 'out in' replaced && move_files in added
	moved=$?
	note_written
	[ ! -s "$scratch/deleted" ] || remove_empty_folders <"$scratch/deleted"
	[ "$moved" = 0 ] || exit
	[ -n "$saved" ] || return 0
	(cd "$aside" && sum_files) <"$scratch/going" | cmp -s - "$scratch/sums" || fail changed "a file was saved as it was being replaced"
)

# move_files WAYS LIST moves files out, in or both, with one mv for the neighbours in a folder.
# If the file $dl_sums is named, it first stops at a file that no longer has its sum there.
move_files() {
	[ -s "$scratch/$2" ] || return 0
	# shellcheck disable=SC2016 # for the inner shell
	ways=$1 xargs -0 -n 200 sh -c '
		is_there() { [ -e "$1" ] || [ -h "$1" ]; }
		may_be_newer() { [ "$1" -nt "$dl_sums" ] || { [ -f "$1" ] && ! [ "$dl_sums" -nt "$1" ]; }; }
		flush() {
			[ $# != 0 ] || return 0
			[ "$ways" = in ] || { mkdir -p "$aside/$folder" && mv -f "$@" "$aside/$folder"; } || exit 255
			[ "$ways" != out ] || return 0
			[ -d "$folder" ] || mkdir -p "$folder" || exit 255
			why=$(top=$PWD && cd "$stage" && mv -n "$@" "$top/$folder" 2>&1)
			for left; do
				is_there "$stage/$left" || continue
				is_there "$left" && why="dl-failure changed ${left#./} was saved just as it was to be written"
				is_there "$aside/$left" && why="$why; what it held before is in $aside"
				printf "%s\n" "$why" >&2
				exit 255
			done
		}
		folder=""
		for path; do
			path=./$path
			if [ "${path%/*}" != "$folder" ]; then
				[ -z "$folder" ] || flush "$@"
				folder=${path%/*}
				set --
			fi
			if [ "$ways" = in ]; then
				is_there "$stage/$path" || continue
				[ ! -d "$path" ] || find "$path" -depth -type d -exec rmdir {} \; 2>/dev/null
			elif [ -n "$dl_sums" ] && [ ! -h "$path" ] && may_be_newer "$path" && ! LC_ALL=C grep -qxF -e "$(cksum "$path")" "$dl_sums"; then
				printf "%s\n" "dl-failure changed ${path#./} was saved just now" >&2
				exit 255
			fi
			set -- "$@" "$path"
		done
		flush "$@"' sh <"$scratch/$2"
}

# remove_empty_folders reads paths, and removes the folders above them that are empty.
remove_empty_folders() {
	# shellcheck disable=SC2016 # for the inner shell
	xargs -0 sh -c 'for path; do case $path in (*/*) printf "./%s\0" "${path%/*}" ;; esac; done' sh | xargs -0 rmdir -p
} 2>/dev/null

# remove_respelt_folders removes the emptied folders early if a path changes only its case, or the
# new files would go into the folder with the old spelling. As a rule they stay, since a shell may be in one.
remove_respelt_folders() {
	[ -s "$scratch/deleted" ] && ignores_case || return 0
	LC_ALL=C awk -F '\t' 'seen[tolower($2)]++ { found = 1 } END { exit !found }' "$scratch/changes" || return 0
	remove_empty_folders <"$scratch/deleted" || :
}

# sum_files reads paths, and prints a checksum for each that is a regular file.
sum_files() {
	# shellcheck disable=SC2016 # for the inner shell
	xargs -0 -n 200 sh -c 'for path; do shift; [ ! -f "$path" ] || [ -h "$path" ] || set -- "$@" "./$path"; done; [ $# = 0 ] || exec cksum "$@"' sh
}

# list_regular FROM TO FOLDER lists the regular files that differ between two trees, and hashes their bytes in FOLDER.
list_regular() {
	diff_trees "$1" "$2" | LC_ALL=C sed -n 's/^:[0-7]* 100[0-7]* [0-9a-f]* \([0-9a-f]*\) ./\1/p' >"$scratch/regular"
	LC_ALL=C cut -f 2 "$scratch/regular" | git -C "$3" --git-dir="$gitdir" --work-tree=. hash-object --no-filters --stdin-paths >"$scratch/bytes" || exit
}

# note_written records those files of list_regular that git does not read back as it wrote them. See read_written.
note_written() {
	LC_ALL=C cut -f 2 "$scratch/regular" | plain_git hash-object --stdin-paths 2>/dev/null |
		scratch=$scratch own=$own LC_ALL=C awk -F '\t' '
			{ getline bytes <(ENVIRON["scratch"] "/bytes"); read_back = $0; getline <(ENVIRON["scratch"] "/regular") }
			{ again[$2]; if (read_back != $1) print bytes " " $0 }
			END { while ((getline <(ENVIRON["own"] "/written.v1")) > 0) if (!($2 in again)) print }' >"$scratch/written" &&
		mv "$scratch/written" "$own/written.v1"
}

# expire_saved deletes each file that was saved over 14 days ago and whose very bytes git or Git LFS has. The others stay.
# Past 100 landings it does not wait that long, since dl sync makes thousands.
expire_saved() {
	set -- "$own"/saved.v1/*
	# shellcheck disable=SC2012 # dl has named these folders
	{ find "$own/saved.v1" -mindepth 1 -maxdepth 1 -mtime +13 && [ $# -gt 100 ] && ls -dt "$@" | sed -n 101,103p; } | while IFS= read -r folder; do
		# shellcheck disable=SC2016 # for the inner shell
		find "$folder" -type l -exec rm -f {} + -o -type f -exec sh -c '
			git hash-object --no-filters "$@" | git cat-file --batch-check | for file; do
				read -r _ kind _ && [ "$kind" = blob ] && printf "%s\0" "$file"
			done | xargs -0 rm -f' sh {} +
		# shellcheck disable=SC2016 # for the inner shell
		[ ! -d "$(git rev-parse --git-common-dir)/lfs" ] || find "$folder" -type f -exec sh -c '
			objects=$(git lfs env | LC_ALL=C sed -n "s/^LocalMediaDir=//p")
			for file; do
				path=$(git lfs pointer --file="$file" | LC_ALL=C sed -n "s|^oid sha256:\(..\)\(..\)|\1/\2/\1\2|p")
				! cmp -s "$file" "$objects/$path" || rm -f "$file"
			done' sh {} +
		find "$folder" -depth -type d -exec rmdir {} +
		touch -c "$folder"
	done
	return 0
} 2>/dev/null
