# Ends a command and the processes that it started. It follows shlib's family.sh.
#
# Arguments: SIGNAL COMMAND_PID SUPERVISOR_PID [if-running|'' [SNAPSHOT]]
# With if-running, the children of a command that is over are spared. SNAPSHOT is what signal.sh has printed.
# Exit status: 0 if all were ended, 3 if there were none, 1 if one is left.
[ "$4" != if-running ] || kill -0 "$2" || exit 3
# A hang-up or a closed pipe does not reach the detached jobs of a local command either.
case $1 in (HUP | PIPE) groups_only=yes ;; esac
family_of "$2" "$3" ${5:+"$(still_running "$5")"} || exit 3
signal_family "$1"
finish_family
exit
