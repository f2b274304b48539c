# shellcheck disable=SC2016 # much here is for an inner shell
# The job that puts carried files into a copy.

# unpack_carried REPOSITORY NAME PLACE DIGEST reads the tar that copy.go describes. It keeps each
# file as it came, so that the next time it can tell whether the file has been changed there.
unpack_carried() {
	locate_copy "$@"
	cd -P "$copy" && gitdir=$copy/.git || exit
	[ -z "$submodule" ] || enter_submodule
	open_checkout "$gitdir"
	last=$own/carried aside=$own/saved.v1/$(date +%Y-%m-%d).carried.$$/files stage=$scratch/files
	export last aside stage copy scratch
	# The tar of macOS would take a file named ._NAME for the attributes of another.
	(cd "$scratch" && TAR_READER_OPTIONS='tar:!mac-ext' tar -xmpof -) || exit
	# dl adds this entry last. tar takes a stream that ends between two files for whole.
	[ -f "$scratch/end" ] || fail changed "the files arrived incomplete"
	mkdir -p "$gitdir/info" "$last" && add_rules "$gitdir/info/exclude" && add_rules "$own/carried.rules" || exit

	(cd "$stage" && sort_carried) && cp -pPR "$stage" "$scratch/as-sent" || exit
	move_files 'out in' replaced && move_files in added || exit
	(cd "$scratch/as-sent" && find . ! -type d -print0) | (cd "$last" && xargs -0 rm -rf)
	cp -pPR "$scratch/as-sent/." "$last" || exit
	say "carried $4" >"$own/carried.sum"
	say over
}

# add_rules FILE adds the rules for the carried files that it lacks.
add_rules() {
	: >>"$1" && not_among "$1" <"$scratch/exclude" >"$scratch/rules" || exit
	[ -z "$(tail -c 1 "$1")" ] || say '' >>"$1"
	cat "$scratch/rules" >>"$1"
}

# sort_carried makes the lists added and replaced, and deletes from the stage each file that was changed in the copy.
sort_carried() {
	find . -depth -type d -exec sh -c 'for folder; do
		if [ -h "$copy/$folder" ] || [ -f "$copy/$folder" ]; then
			printf "%s\n" "note ${folder#./} is not a folder there, so yours is not sent"
			rm -rf "$folder"
		elif [ -h "$last/$folder" ] || [ -f "$last/$folder" ]; then
			rm -f "$last/$folder"
		fi
	done' sh {} + || exit
	find . ! -type d -exec sh -c '
		same() {
			if [ -h "$1" ] || [ -h "$2" ]; then [ "$(readlink "$1")" = "$(readlink "$2")" ]; else cmp -s "$1" "$2" 2>/dev/null; fi
		}
		for file; do
			there=$copy/$file
			if [ ! -e "$there" ] && [ ! -h "$there" ]; then
				printf "%s\0" "${file#./}" >>"$scratch/added"
			elif same "$file" "$there"; then
				:
			elif ! same "$last/$file" "$there"; then
				same "$last/$file" "$file" || printf "%s\n" "note ${file#./} has been changed there, so yours does not replace it"
				rm "$file"
			else
				printf "%s\0" "${file#./}" >>"$scratch/replaced"
			fi
		done' sh {} +
}
