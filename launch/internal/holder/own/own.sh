# The part of the script that keeps sessions which runs dl's own holder. See
# store.sh, and package wire for the holder's commands.

holder() { ./dl-holder 1 "$@"; }

# An older holder takes a refused connection for the end.
dl_clients() { holder clients 2>/dev/null || { holder_is_frozen && echo 0; }; }

# dl_look_all does nothing unless a build is installed that has the command look-all.
ask_all=dl_look_all
dl_look_all() {
	for program in "$root"/builds/*-*; do
		[ -x "$program" ] && "$program" 1 look-all "$root" 2>/dev/null && asked=dl && return
	done
}

# dl_show [OFFSET]
dl_show() { DL_ATTACHMENT=$token ./dl-holder 1 attach "${1:--1}"; }

# dl_look falls back on a command that every holder has.
dl_look() { holder look 2>/dev/null || say_attached; }

# dl_peek LINES. The first line of the stored output is its length.
dl_peek() { { [ ! -e status ] && holder peek "$1"; } || { [ -e status ] && sed 1d output; }; }

dl_send() { [ -e status ] || with_input holder "$1"; }

dl_turn() { holder answer "$1"; }

dl_await() { exec ./dl-holder 1 wait "$@"; }

dl_kill_holder() {
	[ ! -s holder ] || kill -KILL "$(line holder)" 2>/dev/null
}
