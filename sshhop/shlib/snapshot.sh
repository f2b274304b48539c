# Lists the processes of a host that has no /proc, such as a Mac.

# snapshot prints a line "PID:PARENT:GROUP:SESSION START" for each process but the zombies.
#
# BSD's ps shows no session. But a terminal belongs to one session at a time, so all that have it
# share its leader. For a process with no terminal, or with one whose name two leaders claim, the group takes the session's place.
snapshot() {
	LC_ALL=C TZ=UTC0 ps -A -o pid= -o ppid= -o pgid= -o stat= -o tty= -o lstart= | LC_ALL=C awk '
		$4 !~ /^Z/ { all[n++] = $0; if ($4 ~ /s/ && $5 ~ /[0-9]/) { leader[$5] = $1; claims[$5]++ } }
		END { for (i = 0; i < n; i++) { $0 = all[i]; print $1 ":" $2 ":" $3 ":" (claims[$5] == 1 ? leader[$5] : $3), $7 $8 "-" $9 "-" $10 } }'
}

# snapshot_session LEADER prints the lines of one session. Call it before the leader
# exits, since the others then lose their terminal. See family.sh's still_running.
snapshot_session() { snapshot | LC_ALL=C grep ":$1 "; }
