# The job that removes a copy.

# remove_copy REPOSITORY NAME PLACE [force] deletes a copy, unless it answers with a
# process that uses it or with work that only it holds. The last one takes the store along.
remove_copy() {
	locate_copy "$@"
	[ -e "$copy" ] || fail no-copy "there is none"
	cd "$copies" || exit
	removed=$home/removed.v1
	[ -n "${orphan-}" ] || pulled_copy=yes
	if [ -z "${4-}" ]; then
		! in_use "$copy" || [ -n "${judging-}" ] || return 0
		# No pull brings a carried file, so it must count as ignored even if its rule was taken out there.
		set -- "$copy/.git/dl.v1/carried.rules" "$copy/.git/info/exclude"
		[ ! -f "$1" ] || tail -c "$(($(wc -c <"$1")))" "$2" 2>/dev/null | cmp -s - "$1" || { say '' && cat "$1"; } >>"$2"
		work=$(folder_work "$copy") || exit
		say "$work"
		case $work in (*unsaved\ *) return ;; esac
		[ -z "$judging" ] || return 0
		keep_files "$copy" "$removed" || exit
	fi
	trash=$copies/.removed
	move_aside "$copy"
	[ -n "$(ls)" ] || [ ! -e "$store" ] || move_aside "$store"
	empty_trash
	cd / && rmdir "$copies" "${copies%/*}" 2>/dev/null
	return 0
}
