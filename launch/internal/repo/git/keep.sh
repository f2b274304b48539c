# shellcheck disable=SC2030,SC2031 # subshells make variables local, on purpose
# Keeping the files that keep_list.sh lists. Each removal gets a folder in removed.v1,
# named DATE.RANDOM, with the files under the name of the folder that they were in.

# keep_files FOLDER REMOVED puts them there, and answers with where. FOLDER stays
# whole, so nothing is lost if this fails or is killed.
keep_files() (
	export LC_ALL=C
	cd "$1" && files=$(files_to_keep .) || exit
	files=$(say "$files" | without_generated)
	[ -n "$files" ] || return 0
	umask 077
	if mkdir -p "$2" && dated=$(mktemp -d "$2/$(date +%Y-%m-%d).XXXXXX"); then
		kept=$dated/${1##*/}
		say "$files" | link_all && say "kept $kept" && return
		rm -rf "$dated"
	fi
	fail keep "cannot keep the files that git does not have in $2"
)

# link_all gives each listed file a second name in $kept, with one ln for the neighbours in a folder.
link_all() {
	dir=. escape=$(printf '\001')
	while IFS= read -r file; do
		case $file in (*"$escape"*) file=$(say "$file/" | LC_ALL=C tr '\001' '\n') && file=${file%/} ;; esac
		file=./$file
		if [ "${file%/*}" != "$dir" ] || [ $# -ge 200 ]; then
			link_files "$@" || return
			dir=${file%/*}
			set --
		fi
		if [ -h "$file" ]; then
			mkdir -p "$kept/$dir" && cp -PR "$file" "$kept/$file" || return
		else
			set -- "$@" "$file"
		fi
	done
	link_files "$@"
}

# link_files FILE... copies those that cannot be linked, as on another file system.
link_files() {
	[ $# -gt 0 ] || return 0
	mkdir -p "$kept/$dir" || return
	ln "$@" "$kept/$dir" 2>/dev/null && return
	for source; do
		[ -e "$kept/$source" ] || cp -p "$source" "$kept/$source" || return
	done
}

# expire REMOVED deletes what was kept 14 days ago or earlier.
expire() {
	find "$1/" -mindepth 1 -maxdepth 1 -name '????-??-??.*' -mtime +13 -exec rm -rf {} + 2>/dev/null
	return 0
}

# pack_files KIB is the job that writes tar archives, one after the other, of the files that its
# input names. Each name is a path from /, and ends with a NUL. It fails if they take over KIB.
pack_files() {
	cd / && names=$(mktemp) || exit
	trap 'rm -f "$names"' EXIT
	cat >"$names" || exit
	largest=$(xargs -0 du -k <"$names" | LC_ALL=C awk -F '\t' -v limit="$1" '
		{ total += $1 } $1 > most { most = $1; name = substr($2, 2) } END { if (total > limit) print name }')
	[ -z "$largest" ] || fail too-large "$largest"
	# GNU tar would read a backslash in a name as an escape, and that of macOS would add entries of its own.
	TAR_OPTIONS=--no-unquote COPYFILE_DISABLE=1 xargs -0 tar -cf - <"$names"
}
