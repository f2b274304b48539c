# Drives sessions without attaching to them. See store.sh, which comes before this script.
#
# For this, the script of a holder named H also defines:
#   H_look        prints the session's "clients" line, and what tells its activity
#   H_peek N      prints the last N lines, or with 0 the screen
#   H_send HOW    types the input on stdin with send, submit or ask, and prints a receipt, or does nothing. stdin stays open
#   H_turn TOKEN  prints the agent's turn for that input, or with '' its latest, or does nothing
#   H_await A...  execs a program that ends when the activity may be one of A, or the command has ended

# survey [NAME] is list, with each session's activity and checkout. With a name it
# lists only that session and stays in its folder; if there is none, it lists them all.
survey() {
	ask=say_activity list_more=list_checkout found=''
	if [ -n "$1" ] && any_root enter_named "$1"; then
		found=$1
		list_session "$1"
	else
		root=${first_root:-$root}
		list
	fi
}

say_activity() { "${held_by}_look"; }

# drive NAME FUNCTION ARG... surveys a session. After the line "result" it calls
# that function of the session's holder, unless this dl cannot read the record.
drive() {
	survey "$1"
	echo result
	[ -n "$found" ] && [ -n "$held_by" ] || return 0
	verb=$2
	shift 2
	"${held_by}_$verb" "$@" || fail no-answer
}

# with_input COMMAND... runs a command whose input is DL_INPUT, and then stdin. The start of
# the input comes along with the script, since stdin flows only a round trip later.
with_input() {
	input=$DL_INPUT
	unset DL_INPUT
	exec 3<&0
	{
		printf %s "$input"
		cat <&3 2>/dev/null &
	} | "$@"
}

# await NAME ID HOLDER ACTIVITY... starts a waiter, which sends USR1 when it has finished. That surveys NAME.
await() {
	only=$1 reader=
	shift
	trap 'trap "" USR1; kill $reader $! 2>/dev/null; survey "$only"; exit 0' USR1
	# stdin ends when dl has gone. Without this, the waiter could stay for days.
	exec 3<&0
	{
		read -r _ <&3
		kill -USR1 $$
	} >/dev/null 2>&1 &
	reader=$!
	await_one "$@" </dev/null >/dev/null 2>&1 &
	wait
}

# await_one ID HOLDER ACTIVITY... is that waiter.
await_one() {
	trap 'kill $!; exit' TERM
	if any_root enter "$1"; then
		held_by=$2
		shift 2
		"${held_by}_await" "$@" &
		# If the holder fails at once, as an older one does, pause so that dl does not ask in a tight loop.
		wait $! || [ -e status ] || [ ! -e record ] || {
			sleep 1 &
			wait $!
		}
	fi
	kill -USR1 $$
}

# list_checkout prints the git folder and HEAD of the checkout that the session is in.
list_checkout() {
	[ -h dir.v1 ] || echo unlinked
	find_checkout || return 0
	gitdir=$top/.git
	if [ -f "$gitdir" ]; then
		line "$gitdir" >/dev/null
		case ${text#gitdir: } in /*) gitdir=${text#gitdir: } ;; *) gitdir=$top/${text#gitdir: } ;; esac
	fi
	printf 'gitdir %s\nhead ' "$gitdir"
	line "$gitdir/HEAD"
} 2>/dev/null

# link_and_survey NAME [ID DIR]... is survey, once those sessions have the link to their directory.
link_and_survey() {
	only=$1
	shift
	while [ $# != 0 ]; do
		(any_root enter "$1" && link_dir "$2")
		shift 2
	done
	survey "$only"
}

# compare_checkout ID DIR prints the status at the start, the line "now", and the status now.
compare_checkout() {
	! any_root enter "$1" || cat git.v1 2>/dev/null
	echo now
	git_status "$2"
}
