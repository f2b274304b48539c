# shellcheck shell=sh
# Ignored files that go along to a worktree or a copy.

# carried_files PATTERN... prints the ignored files that match, each ended by a NUL.
carried_files() {
	for pattern; do
		shift
		set -- "$@" "--exclude=$pattern"
	done
	git ls-files -z --others --ignored "$@" | git check-ignore -z --stdin
	[ $? -le 1 ]
}

# carry_to_worktree TREE PATTERN... copies the main checkout's matching files to a
# worktree, but for those that it has already.
carry_to_worktree() (
	cd "$(worktrees | sed 1q)" && [ -e .git ] || return 0
	export to="$1"
	shift
	# shellcheck disable=SC2016 # for the inner shell
	carried_files "$@" | xargs -0 sh -c 'for file; do
		[ -h "$file" ] || [ -f "$file" ] || continue
		[ -e "$to/$file" ] || [ -h "$to/$file" ] && continue
		case $file in (*/*) mkdir -p "$to/${file%/*}" ;; esac
		cp -pP "./$file" "$to/$file.dl-new" && mv "$to/$file.dl-new" "$to/$file" || echo "note cannot carry $file"
	done' sh
)

# has_all_carried fails if a carried file has gone from the copy, as after git clean -x.
has_all_carried() (
	# shellcheck disable=SC2016 # for the inner shell
	cd "${own:?}/carried" && find . -type f -exec sh -c 'for file; do [ -e "../../../$file" ] || exit; done' sh {} +
) 2>/dev/null

# unpack_carried REPOSITORY NAME PLACE DIGEST is the job that reads a tar of files for a
# copy. It keeps each as it came, so that the next time it can tell whether the file
# has been changed there. Such a file stays, and so does any while something runs there.
unpack_carried() {
	locate_copy "$@"
	cd "${copy:?}" || exit
	open_checkout "$copy/.git"
	busy=$(workers | sed -n 's/^user [0-9]* //p' | head -n 1)
	export last="$own/carried" copy busy
	mkdir "${scratch:?}/new" && cd "$scratch/new" && tar -xmpof - || exit
	# dl adds this entry last. tar takes a stream that ends between two files for whole.
	[ -f end ] || fail changed "the files arrived incomplete"
	cd files || exit
	# shellcheck disable=SC2016 # for the inner shell
	find . -type f -exec sh -c 'for file; do
		there=$copy/${file#./}
		if cmp -s "$file" "$there"; then
			:
		elif { [ -e "$there" ] || [ -h "$there" ]; } && ! cmp -s "$last/$file" "$there"; then
			cmp -s "$last/$file" "$file" || printf "%s\n" "note ${file#./} has been changed there, so yours does not replace it"
			continue
		elif [ -e "$there" ] && [ -n "$busy" ]; then
			printf "%s\n" "note $busy runs there, so your newer ${file#./} is not sent yet"
			: >../incomplete
			continue
		else
			mkdir -p "${there%/*}" && cp -p "$file" ../next && mv ../next "$there" || exit
		fi
		mkdir -p "$last/${file%/*}" && mv "$file" "$last/$file" || exit
	done' sh {} + || exit
	[ -e ../incomplete ] || say "carried $4" >"$own/carried.sum"
	say over
}
