# Runs on_create. It follows locate.sh and the git scripts' lock.sh. The line inherits this
# shell's variables, so those that are set outside a subshell start with dl_.

say() { printf '%s\n' "$*"; }

fail() {
	say "dl: on_create: $2" >&2
	exit 1
}

# run TOP LINE [LOG] waits for any other run in that folder. It then runs the line, unless
# that is empty or one has succeeded there.
run() {
	dl_path=$PATH PATH=$PATH:/usr/bin:/bin
	cd "$1" && dl_locate_hook "$1" || exit
	show_through "${3-}"
	if dl_holder=$(readlink "$dl_hook.lock") && is_job "$dl_holder"; then
		say "dl: waiting for on_create, which another launch is running"
		while is_job "$dl_holder"; do sleep 0.5 2>/dev/null || sleep 1; done
	fi
	lock "$dl_hook.lock" $$ patient || exit
	[ -n "$2" ] && [ ! -e "$dl_hook.done" ] || return 0
	say "dl: running on_create"
	PATH=$dl_path /bin/sh -c "$2" on_create </dev/null 8<&- 9>&- || {
		say "dl: on_create failed with status $?"
		exit 1
	}
	: >"$dl_hook.done"
}

# show_through LOG sends all further output to a file, and shows that as it grows. So a server
# that the line leaves running holds neither the launch's pipes nor the agent's terminal.
show_through() {
	dl_log=$1
	[ -n "$1" ] || dl_log=$(mktemp "$dl_hook.XXXXXX") || exit
	# shellcheck disable=SC2094 # one end writes, and the other follows
	exec 9>&2 >>"$dl_log" 2>&1 8<"$dl_log"
	[ -n "$1" ] || rm -f "$dl_log"
	(
		trap exit TERM
		while cat <&8 >&9 && kill -0 $$; do sleep 0.1 || sleep 1; done
	) 2>/dev/null &
	dl_shower=$!
	trap finish EXIT
	trap 'exit 129' HUP
	trap 'exit 130' INT
	trap 'exit 143' TERM
}

finish() {
	[ "$(readlink "$dl_hook.lock")" != $$ ] || rm -f "$dl_hook.lock"
	kill "$dl_shower"
	wait "$dl_shower"
	cat <&8 >&9
} 2>/dev/null
