# Job control for a shell that runs one command on a terminal. Without it the
# command's process group is an orphan, whose Ctrl-Z the kernel drops, and an agent
# that suspends itself waits for ever.
#
# Call dl_use_dash and dl_control_jobs, run the command, and call dl_job_returned $?. Define:
#   dl_on_stop         called when the command has stopped; it resumes afterwards
#   dl_on_exit STATUS  called when the command has ended; it must exit

# dl_use_dash ARG... replaces bash 3, which is a Mac's sh, with dash, which every Mac has too. The
# arguments must start this script again. bash 3 sees a job stop only when it is interactive, and then
# it resets the terminal's modes.
dl_use_dash() {
	case $BASH_VERSION in 3.*) unset BASH_VERSION; [ /bin/dash -ef "$BASH" ] || ! [ -x /bin/dash ] || exec /bin/dash "$@"; esac
}

# dl_control_jobs hands the real stderr down as descriptor 3. HUP stays fatal: this
# shell's death passes it on to the command.
dl_control_jobs() {
	exec 3>&2
	set -m
	# This hides the shell's own reports on the job. bash drives the terminal through
	# stderr, which works as well if that is open for reading only.
	exec 2>/dev/null
	true </dev/tty && exec 2</dev/tty
	trap : INT QUIT
	# bash exits when its job dies of Ctrl-C, whatever the trap for INT says.
	trap '[ -t 0 ] && dl_job_returned 130' EXIT
}

# dl_job_returned STATUS calls itself, because bash leaves a loop when a job stops.
# Once the terminal has hung up, fg may fail and leave the job stopped, and trying
# again would never end. This shell's exit then has the kernel hang up on the job.
dl_job_returned() {
	if [ -t 0 ] && jobs %% >/dev/null 2>&1 && kill -0 %% 2>/dev/null; then
		dl_on_stop
		fg >/dev/null
		dl_job_returned $?
	fi
	trap - EXIT
	dl_on_exit "$1"
}
