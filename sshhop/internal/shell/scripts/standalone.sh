# Begins a launch with no supervisor, where nothing reads notes.

# dl_refuse NOTE gives up, and tells the user why.
dl_refuse() {
	echo "dl: cannot start: $1" >&2
	exit 127
}
