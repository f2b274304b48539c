# Looks at one process of this host, through /proc or else with ps.

# describe PID sets parent and group, and row to "PID:PARENT:GROUP:SESSION". It fails
# for a process that is gone or a zombie. On Linux it starts no process.
describe() {
	stat=
	if [ -r /proc/self/stat ]; then
		# The name, in parentheses, may hold anything. The fields follow on its last line.
		while IFS= read -r line; do stat=$line; done <"/proc/$1/stat"
	else
		stat=$(ps -o stat= -o ppid= -o pgid= -p "$1")
	fi
	# This drops the name piece by piece, since dash takes quadratic time for ${stat##*) }.
	while case $stat in (*') '*) ;; (*) false ;; esac; do stat=${stat#*) }; done
	# shellcheck disable=SC2086 # split into fields
	set -- "$1" $stat
	# BSD's ps does not show the session, so the group takes its place.
	parent=$3 group=$4 row=$1:$3:$4:${5:-$4}
	[ $# -ge 4 ] && [ "${2#Z}" = "$2" ]
} 2>/dev/null

# name_of PID prints the name of the process's program, which on macOS may be a path.
name_of() { head -n 1 "/proc/$1/comm" || ps -o comm= -p "$1"; } 2>/dev/null

# arguments_of PID prints its command line.
arguments_of() { LC_ALL=C tr '\0' ' ' <"/proc/$1/cmdline" || ps -ww -o args= -p "$1"; } 2>/dev/null
