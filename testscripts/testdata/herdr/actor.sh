# shellcheck shell=sh
# Shows its state as the agent that it is named after does: claude by its title and
# screen, and pi only by OSC 7501. It starts to work if it has a prompt. Then each
# line is an order: work, ask, edit, suspend, exit, or any other, which it repeats.
#
# It does not start while ~/held exists, and a turn lasts until ~/finish does.

rule=────────────────────────────────────────

# show STATE GLYPH TEXT
show() {
	printf '\033[H\033[2J'
	if [ "${0##*/}" = pi ]; then
		printf '\033]0;π\007\033]7501;state=%s\007pi\n%s\n' "$1" "$heard"
	else
		printf '\033]0;%s Claude Code\007%s\n%b' "$2" "$heard" "$3"
	fi
}

idle() { show idle ✳ "$rule\n❯ \n$rule\n  ? for shortcuts\033[3;3H"; }

work() {
	show working ◐ "✻ Thinking…\n$rule\n❯ \n$rule\n  esc to interrupt\033[4;3H"
	until rm ~/finish 2>/dev/null; do sleep 0.1; done
}

# The cursor is left in the question's row, which is where dl shows a notice.
ask() {
	show blocked ✳ "$rule\n Do you want to proceed?\n ❯ 1. Yes\n   2. No\n\n Esc to cancel\033[3;1H"
	read -r _
}

stty -echo
while [ -e ~/held ]; do sleep 0.1; done
heard="pid $$, args $*"
case " $* " in *' -- '*)
	idle # as the real ones are for a moment
	sleep 1.2
	work
	;;
esac
while idle && read -r order; do
	case $order in
	work) work ;;
	ask) ask ;;
	edit) "$VISUAL" ~/draft && heard="saved: $(cat ~/draft)" ;;
	suspend) kill -TSTP $$ ;;
	exit) exit 5 ;;
	*) heard="heard $order" ;;
	esac
done
