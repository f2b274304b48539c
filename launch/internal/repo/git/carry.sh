# Ignored files that go along to a worktree.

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
		cp -pPR "./$file" "$to/$file.dl-new" && mv "$to/$file.dl-new" "$to/$file" || printf "%s\n" "note cannot carry $file"
	done' sh
)
