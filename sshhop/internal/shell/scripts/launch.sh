# Begins a launch under a supervisor. $1 is the server's process id.

exec 2>&3 3>&-

# This is read before the launch's variables are set, which may include PPID.
dl_parents="$PPID $1"

# dl_started prints the Start note.
dl_started() {
	printf '\036%s\036' "@nonce@start $$ $dl_parents"
}

# dl_refuse NOTE gives up, with a note that says why.
dl_refuse() {
	printf '\036%s\036' "@nonce@$1" >&2
	exit 1
}
