#!/usr/bin/env bash
# shellcheck shell=bash
# Draws a prompt box as claude does, and adds each key to ~/keys. Enter repeats the draft
# above the box. The draft "ask" opens a dialog until the next Enter, and "exit" ends it.
# While ~/held exists, it takes no key.

rule=────────────────────────────────────────────────────────────────────────────────

frame() { printf '\033[?2026h\033[H\033[2J%s\r\n%s\r\n%b\033[?2026l' "$heard" "$rule" "$1"; }

next_key() {
	IFS= read -r -n 1 key || exit
	while [ -e ~/held ]; do sleep 0.05; done
	printf %s "$key" >>~/keys
}

stty -echo -icanon
printf '\033[?1049h\033[?25l\033[?2004h\033]0;✳ Claude Code\007'
trap 'printf "\033[?2004l\033[?25h\033[?1049l"' EXIT
heard=ready draft=
while :; do
	frame "❯\0302\0240$draft\033[7m \033[m\r\n$rule\r\n  ? for shortcuts\033[3;$((${#draft} + 3))H"
	next_key
	case $key:$draft in
	:exit) exit 0 ;;
	:ask)
		frame ' Do you want to proceed?\r\n ❯ 1. Yes\r\n   2. No\r\n\r\n Esc to cancel\033[4;2H'
		while next_key && [ -n "$key" ]; do :; done
		heard=answered draft=
		;;
	:*) heard="heard $draft" draft= ;;
	$'\033':*) # the start of a paste, which is not shown
		while next_key && [ "$key" != $'\033' ]; do :; done
		while next_key && [ "$key" != '~' ]; do :; done
		;;
	$'\177':*) draft=${draft%?} ;;
	$'\025':*) draft= ;;
	[[:print:]]:*) draft+=$key ;;
	esac
done
