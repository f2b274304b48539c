# shellcheck shell=sh
# Sends a signal to a command's process group. With a pty the command leads that
# group. Without one the supervisor does, unless a wrapper on the host started both.
#
# Arguments: SIGNAL COMMAND_PID SUPERVISOR_PID
kill -"$1" -"$2" || kill -"$1" -"$3" || kill -"$1" "$2"
exit 0
