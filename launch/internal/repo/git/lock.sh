# The lock through which the jobs in one repository take turns.

# lock LINK [PID [patient]] waits until it can make the symlink LINK, which the caller must
# remove. The link names its holder, PID or this job, so that a dead job's lock can be broken.
# Unless it is patient, it gives up on a holder after five minutes.
lock() (
	link=$1 holder='' since=$(date +%s) misses=0
	# The link leads nowhere, so what passes this test is something else.
	[ ! -e "$link" ] || fail lock "$link is in the way"
	until why=$(ln -s "${2:-$$}" "$link" 2>&1); do
		[ -w "${link%/*}" ] || fail read-only "cannot write in ${link%/*}"
		last=$holder
		if ! holder=$(readlink "$link"); then
			# It may have been freed just now, but not time after time.
			[ $((misses += 1)) -lt 10 ] || fail lock "cannot make $link: ${why##*: }"
		elif ! is_job "$holder"; then
			break_lock "$link" || exit
		elif [ "$holder" != "$last" ]; then
			since=$(date +%s) misses=0
		elif [ -n "${3-}" ]; then
			misses=0
		elif [ $(($(date +%s) - since)) -gt 300 ]; then
			fail lock "process $holder has held $link for five minutes"
		fi
		sleep 0.1 2>/dev/null || sleep 1
	done
)

# break_lock LINK removes LINK if its holder is dead. Those who break it take turns, by a
# lock of their own, so that none removes the link that another has made in its place.
break_lock() (
	# That lock names this subshell, which goes on if the job's main shell is killed.
	self=$(exec sh -c 'echo $PPID') && lock "$1.break" "$self" || exit
	# A holder that has just ended may have freed the link first, so it is read again.
	if dead=$(readlink "$1") && ! is_job "$dead" && [ "$(readlink "$1")" = "$dead" ]; then
		rm -f "$1" || exit
	fi
	rm -f "$1.break"
)

# is_job PID tells a run of these scripts from a process that was given its id later.
is_job() {
	kill -0 "$1" || return
	{ arguments_of "$1" || say dl-git; } | LC_ALL=C grep -q dl-git
} 2>/dev/null
