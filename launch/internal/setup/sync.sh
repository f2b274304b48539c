# Carries out what dl decides for the user's files.
#
#   dl    the names of interest, and an empty line
#   here  "home PATH", "top PATH" for the agent's folder, "folds" if the disk ignores case,
#         "STATE NAME" for those names and the manifest's, an empty line, the manifest, an empty line
#   dl    "ACTION SIZE BEFORE AFTER NAME" lines, an empty line, the size of the data, the data
#   here  "NAME" for each action that failed, and an empty line
#
# There is no lock. A file is in the manifest before it is in place, and the manifest
# is printed after the files are looked at, so launches at once agree on whose it is.

# look NAME sets dl_at, and sets state to none, folder, other, or a checksum after
# file:, program: or link:.
look() {
	dl_locate "$1"
	# shellcheck disable=SC2094 # nothing writes to it
	if [ -f "$dl_at" ] && [ -r "$dl_at" ] && sum_input <"$dl_at"; then
		state=file:$sum
		[ ! -x "$dl_at" ] || state=program:$sum
		[ ! -L "$dl_at" ] || state=link:$sum
	elif [ -d "$dl_at" ] && [ ! -L "$dl_at" ]; then
		state=folder
	elif [ -e "$dl_at" ] || [ -L "$dl_at" ]; then
		state=other
	else
		state=none
	fi
}

# print_entries prints the manifest, less its heading. dl defines shared_entries.
print_entries() {
	shared_entries
	[ ! -e "$dl_manifest" ] || sed '1d; /^$/d' "$dl_manifest"
}

survey() {
	printf 'home %s\ntop %s\n' "$HOME" "$dl_folder"
	[ ! -e "${stage%/*}/INCOMING.$$" ] || echo folds
	{
		while IFS= read -r name && [ -n "$name" ]; do printf '%s\n' "$name"; done
		print_entries | cut -d ' ' -f 3-
	} | sort -u | while IFS= read -r name; do
		look "$name"
		printf '%s %s\n' "$state" "$name"
	done
	echo
	print_entries || exit
	echo
}

# receive stores the actions and all of the data, so that a cut link changes nothing.
receive() {
	while IFS= read -r line && [ -n "$line" ]; do printf '%s\n' "$line"; done >"$stage/actions"
	read -r size && cat >"$stage/data" || exit
	[ $(($(wc -c <"$stage/data"))) = "$size" ] || exit
}

# take SIZE puts the next bytes of the data in the file "next".
take() {
	rm -f "$stage/next"
	[ "$1" != 0 ] || { : >"$stage/next" && return; }
	dd bs="$1" count=1 <&4 >"$stage/next" 2>/dev/null && return
	printf 'cannot write in %s\n' "$stage" >&2
	exit 1
}

# backdate MM:SS dates the file "next" that long before the data arrived. The test -nt of bash 3.2 and BusyBox
# compares whole seconds, so check.sh would miss an edit in the second of the manifest.
backdate() { TZ=UTC0 touch -t "$(TZ=UTC0:$1 date -r "$stage/data" +%Y%m%d%H%M.%S)" "$stage/next" 2>/dev/null; }

# act ACTION SIZE BEFORE AFTER NAME changes a file, unless it has changed since the survey.
act() {
	case $1 in
	record)
		take "$2"
		backdate 00:01
		mv -f "$stage/next" "$dl_manifest" || exit
		;;
	put)
		take "$2"
		look "$5"
		[ "$state" != "$4" ] || return 0 # another launch was quicker
		[ "$state" = "$3" ] || return
		[ -d "${dl_at%/*}" ] || mkdir -p "${dl_at%/*}" || return
		case $4 in program:*) chmod u+x "$stage/next" ;; esac
		backdate 01:00 # before the manifest, also that of another launch at once
		mv -f "$stage/next" "$dl_at"
		;;
	remove)
		look "$5"
		[ "$state" != "$3" ] || rm -f "$dl_at"
		;;
	prune)
		dl_locate "$5"
		rmdir "$dl_at" 2>/dev/null || :
		;;
	esac
}
stage=${dl_manifest%/*}/incoming.$$
mkdir -p "$stage" || exit
trap 'rm -rf "$stage"' EXIT
survey
receive
while IFS= read -r line; do
	name=${line#* * * * }
	# shellcheck disable=SC2086 # four plain words
	act ${line%" $name"} "$name" </dev/null || printf '%s\n' "$name"
done <"$stage/actions" 4<"$stage/data"
echo
