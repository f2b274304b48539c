# The test -nt of bash 3.2 and BusyBox compares whole seconds. So only its content shows
# whether a file from the same second as a stamp has been edited.

# dl_sum_recent STAMP FILE... describes those files and folders that are not plainly older than the stamp.
dl_sum_recent() (
	dl_since=$1
	shift
	for dl_file; do
		[ "$dl_since" -nt "$dl_file" ] || { LC_ALL=C ls -a "$dl_file" && [ -f "$dl_file" ] && cksum <"$dl_file"; }
	done
)
