# shellcheck disable=SC2016 # the quoted "$@" is for the other sh
# Runs the editor's line, $1, on the file $2, after shlib's jobs.sh. An editor that stops itself
# at Ctrl-Z is resumed at once, since there is no shell behind it to go back to.

dl_on_stop() { :; }
dl_on_exit() { exit "$1"; }

# shellcheck disable=SC3028 # only bash uses it
dl_use_dash -c "$BASH_EXECUTION_STRING" "$0" "$@"
dl_control_jobs
/bin/sh -c "exec 2>&3 3>&-; $1"' "$@"' dl-editor "$2"
dl_job_returned $?
