# The job that removes a copy.

# remove_copy REPOSITORY NAME PLACE [force] deletes a copy, unless it answers with a
# process that uses it or with work that only it holds. The last one takes the store along.
remove_copy() {
	locate_copy "$@"
	[ -e "$copy" ] || fail no-copy "there is none"
	cd "$copies" || exit
	removed=$home/removed.v1 pulled_copy=yes
	if [ -z "${4-}" ]; then
		! in_use "$copy" || return 0
		# No pull brings a carried file, so it must count as ignored even if its rule was taken out there.
		[ ! -f "$copy/.git/dl.v1/carried.rules" ] || { say '' && cat "$copy/.git/dl.v1/carried.rules"; } >>"$copy/.git/info/exclude"
		work=$(folder_work "$copy") || exit
		say "$work"
		case $work in (*unsaved\ *) return ;; esac
		keep_files "$copy" "$removed" || exit
	fi
	trash=$copies/.removed
	move_aside "$copy"
	[ -n "$(ls)" ] || [ ! -e "$store" ] || move_aside "$store"
	empty_trash
	cd / && rmdir "$copies" "${copies%/*}" 2>/dev/null
	return 0
}
