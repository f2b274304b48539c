# Refuses a launch whose login was read before a start-up file changed. It follows recent_files.sh.

# dl_unedited STAMP FILE... checks that all exist, and that none has changed since the stamp. It starts
# no process, unless a file is as old as the stamp. Then it leaves a later stamp, so that the next launch need not.
dl_unedited() {
	dl_since=$1 dl_tied=''
	shift
	[ -e "$dl_since" ] || dl_refuse stale
	for dl_file; do
		if [ ! -e "$dl_file" ] || [ "$dl_file" -nt "$dl_since" ]; then dl_refuse stale; fi
		[ "$dl_since" -nt "$dl_file" ] || [ "$dl_since.later" -nt "$dl_file" ] || dl_tied=yes
	done
	[ -n "$dl_tied" ] || return 0
	true >"$dl_since.$$"
	dl_sum_recent "$dl_since" "$@" | cmp -s - "$dl_since.sums" || dl_refuse stale
	mv -f "$dl_since.$$" "$dl_since.later"
}

# dl_absent FILE... checks that none has been made.
dl_absent() {
	for dl_file; do
		[ ! -e "$dl_file" ] || dl_refuse stale
	done
}
