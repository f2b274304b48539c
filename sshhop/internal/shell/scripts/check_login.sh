# Refuses a launch whose login was read before a start-up file changed. It starts no process.

# dl_unedited STAMP FILE... checks that all exist, and that none is newer than the stamp.
dl_unedited() {
	for dl_file; do
		if [ ! -e "$dl_file" ] || [ "$dl_file" -nt "$1" ]; then dl_refuse stale; fi
	done
}

# dl_absent FILE... checks that none has been made.
dl_absent() {
	for dl_file; do
		[ ! -e "$dl_file" ] || dl_refuse stale
	done
}
