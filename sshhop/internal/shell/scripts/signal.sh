# Sends a signal to a command's process group. It follows shlib's family.sh.
#
# Arguments: SIGNAL COMMAND_PID SUPERVISOR_PID

# If the signal ends the command, its jobs lose their terminal. Without /proc, end.sh needs this to find them.
[ -r /proc/self/stat ] || snapshot_session "$3"
echo

# With a pty the command leads its group. Without one the supervisor usually does.
kill -"$1" -"$2" || kill -"$1" -"$3" && exit 0

# The group is the server's or a wrapper's, so only our own part of it is signalled.
groups_only=yes
if (list_processes); then family_of "$2" "$3" && signal_family "$1"; else kill -"$1" "$2"; fi
exit 0
