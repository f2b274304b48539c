#!/bin/sh
# An agent that does what its prompt says, and that files in its directory can hold up.
show() { printf '\033[2J\033[H%b' "$1"; }
while_exists() { while [ -e "$1" ]; do sleep 0.05; done; }

turn() {
	case $1 in
	quit) show 'bye\n' && exit 7 ;;
	late*) sleep 0.7 ;; # the idle before the turn
	tardy) sleep 2.5 ;; # longer than a first idle takes to settle
	esac
	# The holder sees every title, but on a busy machine not every screen.
	show 'thinking\033]2;busy\007\033]2;puppet\007'
	sleep 0.3
	case $1 in
	ask) show 'Allow rm -rf build?\n[y/n] ' && read -r answer && echo "$answer" >>answers && sleep 0.3 ;;
	strange) show 'a new kind of dialog' && read -r answer && echo "$answer" >>answers ;;
	*) while_exists hold ;;
	esac
	echo "$1" >>finished
	show "did $1\nprompt> "
}

while_exists slow-start
stty -echo
show 'prompt> '
[ -z "$1" ] || turn "$1"
while read -r text; do turn "$text"; done
