# The supervisor of a command with a pty. It is sent as one line, after shlib's
# jobs.sh. A terminal in line mode takes 1024 bytes on macOS, so keep it short.

dl_note() {
	printf '\036%s\036' "@nonce@$1"
}

# dl suspends itself along with the command, and sends a line when it is resumed.
dl_on_stop() {
	dl_note stop
	read -r _
}

dl_on_exit() {
	dl_note "exit $1"
	exit "$1"
}

dl_supervise() {
	dl_control_jobs
	# With a terminal for its output this sh would be interactive, and BusyBox's would
	# put the launch through its line editor. Handshake gives it the terminal back.
	sh -s "$PPID" >/dev/null 2>&1
	dl_job_returned $?
}

# dl_verify KEYS checks the terminal, and then supervises. It gets three control
# characters, unless the terminal has acted on some.
dl_verify() {
	# The code is NoPty.
	[ -t 0 ] || exit 93
	if [ ${#1} != 3 ]; then
		stty raw -echo -iexten || exit
		dl_note raw
	fi
	true 2>/dev/null </dev/tty || dl_note detached
	dl_note up
	dl_supervise
}
