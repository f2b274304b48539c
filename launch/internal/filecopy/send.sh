# Writes tar archives of the sources, and fails unless they are whole. $1 is "folders" if a source may be one.
# Five words follow for each source: "home" if it starts there, and then its folder and its name, each as text and as a pattern.

# With no IFS, an unquoted pattern is matched against files, and is neither split nor run.
IFS='' takes=$1 start=$PWD sockets='' mark=''
shift
trap '[ "$mark" = / ] || rm -f "$mark"' EXIT
# A full disk must not keep files from being fetched. Then only their sizes show a change.
mark=$(mktemp 2>/dev/null) || mark=/
exec 3>&1

# each_source ACTION SOURCE... calls ACTION in each folder that has matches, with those.
each_source() {
	action=$1
	shift
	while [ $# -gt 0 ]; do
		if [ "$1" = home ]; then base=$HOME; else base=$start; fi
		found=''
		cd "$base" || exit
		if [ -d "$2" ]; then
			in_folder "$2" "$4" "$5"
		else
			for folder in $3; do in_folder "$folder" "$4" "$5"; done
		fi
		[ -n "$found" ] || fail missing "$2${4#./}"
		shift 5
	done
}

in_folder() {
	cd "$base" && [ -d "$1" ] || return 0
	folder=$1
	cd -P "$1" 2>/dev/null || fail unreadable "$1"
	# shellcheck disable=SC2086 # it is a pattern
	if exists "$2"; then set -- "$2"; else set -- $3; fi
	! exists "$1" || "$action" "$@"
}

# is_dots is true for the . and .. that some shells give for the pattern .*
is_dots() { case ${1%/} in (./. | ./..) ;; (*) false ;; esac; }

look() {
	for file; do
		! is_dots "$file" || continue
		found=1
		[ -e "$file" ] || fail missing "$folder${file#./}"
		[ -r "$file" ] || fail unreadable "$folder${file#./}"
		if [ -d "$file" ]; then
			[ "$takes" = folders ] || fail folder "$folder${file#./}"
		# A file of /proc has text and no size, and tar would send it empty.
		elif [ ! -f "$file" ] || { [ ! -s "$file" ] && read -r _ <"$file"; }; then
			fail special "$folder${file#./}"
		fi
	done
}

# pack follows a match that is a link, and no link below it. That takes a tar for each, so it first tries to do with one.
pack() {
	found=1 plain=1
	for file; do
		if [ -h "${file%/}" ] || is_dots "$file"; then plain=''; fi
	done
	if [ -n "$plain" ]; then
		archive -cf "$@"
		return
	fi
	for file; do
		if is_dots "$file"; then :; elif [ -d "$file" ]; then archive -cf "$file/."; else archive -chf "$file"; fi
	done
}

# archive FLAGS FILE... compares the files before and after, since only GNU tar notices a change.
archive() {
	flags=$1
	shift
	before=$(state "$@")
	why=$(tar "$flags" - "$@" 2>&1 >&3)
	status=$?
	[ "$before" = "$(state "$@")" ] || fail changed "$folder"
	[ $status = 0 ] || fail tar "$why"
	[ -n "$sockets" ] || [ "$takes" != folders ] || sockets=$(find "$@" -type s)
}

state() { find -H "$@" -type f -exec ls -lnLd {} + -newer "$mark" -print 2>/dev/null | cksum; }

each_source look "$@"
each_source pack "$@"
# tar passes over sockets, and most exit 0.
[ -z "$sockets" ] || fail socket "$sockets"
