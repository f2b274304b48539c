# shellcheck shell=sh
# The supervisor of a command with a pty. It is sent as one line, after shlib's jobs.sh.

# The code is NoPty.
[ -t 0 ] || exit 93

# dl suspends itself along with the command, and sends a line when it is resumed.
dl_on_stop() {
	printf '\036%s\036' @nonce@stop
	read -r _
}

dl_on_exit() {
	printf '\036%s\036' "@nonce@exit $1" >&3
	exit "$1"
}

dl_control_jobs
printf '\036%s\036' @nonce@up
sh -s "$PPID" 2>/dev/null
dl_job_returned $?
