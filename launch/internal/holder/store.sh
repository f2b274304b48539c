# Keeps the persistent sessions of one account, whichever holder each has.
#
# A session is a folder named by its id, and a link "name.NAME" to that folder.
# Each function works inside the folder, which keeps a socket's path short.
# Both are in a root: see roots.sh, which comes before this script.
#
# The holders' own scripts follow this one. That of a holder named H defines:
#   H_clients  prints how many are attached, and fails if the holder is gone
#   H_show     shows the session on this terminal, for as long as it can
# One holder may also set ask_all.
#
# Starting, attaching to, driving and removing a session have scripts of their own. They are sent only
# when they are needed, as a script of over some 14 KB costs TCP another round trip.

# The function with which list asks each holder. survey asks for more, and open.sh for less.
ask=say_attached
# A function that asks all of one holder's sessions in a root with a single process, and sets asked to that holder.
ask_all=: asked='' held_by=''
# A function that lists more of each session.
list_more=:

# line FILE prints the first line of a file, which need not exist, and leaves it in text.
line() {
	text=
	[ ! -e "$1" ] || IFS= read -r text <"$1"
	printf '%s\n' "$text"
}

# list prints "KEY VALUE" lines: the root, and then each session.
list() {
	printf 'root %s\n' "$root"
	register_root
	any_root list_root || :
}

# list_root lists one root. It fails, so that any_root goes on to the next.
list_root() {
	asked=
	[ "$ask" = say_if_gone ] || "$ask_all"
	for link in "$root"/name.*; do
		link=${link##*/name.}
		enter_named "$link" || continue
		read_record >/dev/null
		if [ "$held_by" = "$asked" ] || { [ "$ask" = say_if_gone ] && holder_works_here; }; then
			list_session "$link"
		else
			set -- "$@" "$link"
		fi
	done
	[ $# = 0 ] || { printf '\nasking %s\n' $# && list_at_once $# "$@"; }
	return 1
}

# list_at_once COUNT NAME... lists the first COUNT sessions, whose holders must each be asked, so that a frozen one delays
# no other. Both halves run at once, and a pipe keeps their lines apart. dl counts the lines "answered", as a fork may fail.
list_at_once() {
	if [ "$1" = 1 ]; then
		! enter "name.$2" || list_session "$2"
		echo answered
		return
	fi
	half=$(($1 / 2)) rest=$(($1 - $1 / 2))
	shift
	{ shift $half && list_at_once $rest "$@"; } | { list_at_once $half "$@" </dev/null && cat; }
}

# enter_named NAME goes to the folder of this machine's session of that name, if it is in this root.
# In a foreign root, a session with no claim is an earlier dl's, and counts unless it may be running elsewhere.
enter_named() {
	enter "name.$1" && is_so_spelt "$1" || return
	if [ -z "$foreign" ]; then
		return 0
	elif [ -e machine.v1 ]; then
		[ -z "$machine" ] && { is_claimed . || { holder_works_here && { claim . || :; }; }; }
	else
		read_record >/dev/null
		[ -z "$held_by" ] || holder_lives || [ -e status ]
	fi
}

# is_so_spelt NAME fails if a disk that ignores case has found the link of another name, as Fix for fix.
is_so_spelt() {
	[ -h "$root/NAME.$1" ] || return 0
	for spelt in "$root"/name.*; do [ "$spelt" != "$root/name.$1" ] || return 0; done
	return 1
}

# read_record prints the record of this folder, and sets held_by. That is empty unless dl can
# read the record and has its holder. No script looks inside a record: see holderFunction.
read_record() {
	line record
	choose_holder "$text"
}

# list_session NAME lists the session of this folder.
list_session() {
	printf 'session %s\nrecord ' "$1"
	read_record
	# Ask the holder before reading the status, or a command that ends in between would seem lost.
	[ -z "$held_by" ] || [ "$held_by" = "$asked" ] || "$ask"
	for file in identity owner status; do
		printf '%s ' $file
		line $file
	done
	[ ! -e notify.v1 ] || { printf 'notify ' && line notify.v1; }
	! is_removed || echo removed
	! borrows || echo borrows
	"$list_more"
	return 0
}

# holder_works_here succeeds if the holder's pid works in this folder, which takes no process to see.
# So does this shell, which after a restart may have been given that pid.
holder_works_here() {
	line holder >/dev/null
	same_file "/proc/${text:-0}/cwd" . && ! same_file "/proc/$text" /proc/self && [ "$text" != $$ ]
}

# has_session_id PID succeeds if the process started with the id of this folder's session in its environment.
has_session_id() (
	cd -P . || exit
	if [ -r /proc/self/environ ]; then
		LC_ALL=C tr '\0' '\n' <"/proc/$1/environ"
	else
		ps eww -o command= -p "$1" | LC_ALL=C tr ' ' '\n'
	fi 2>/dev/null | LC_ALL=C grep -qx "DL_SESSION_ID=${PWD##*/}"
)

# holder_is_frozen is for a holder whose socket refuses. On a Mac so does that of a frozen one, once its queue is full.
holder_is_frozen() { [ ! -r /proc/self/stat ] && has_session_id "$(line holder)"; }

# holder_lives succeeds if the session of read_record still has its holder.
holder_lives() { holder_works_here || "${held_by}_clients" >/dev/null; }

# A host that is short of processes may fail to ask a holder that lives.
say_attached() { printf 'clients '; "${held_by}_clients" || if holder_works_here; then echo 0; else echo gone; fi; }

say_if_gone() { holder_lives || echo 'clients gone'; }

# is_removed succeeds if a script is removing this folder's session, or has done so.
is_removed() {
	line remover.v1 >/dev/null 2>&1
	{ [ -n "$text" ] && kill -0 "$text" 2>/dev/null; } || [ ! -e record ]
}

has_name() { [ "$(readlink "$root/name.$2")" = "$1" ]; }

# has_stranger NAMES succeeds if this root has a session whose name is not among " NAME NAME ".
has_stranger() {
	for link in "$root"/name.*; do
		case $1 in *" ${link##*/name.} "*) ;; *) ! enter_named "${link##*/name.}" || return 0 ;; esac
	done
	return 1
}

# expect ID NAME NAMES COMMAND... runs a command if the session ID still has that name, and all have one of NAMES.
expect() {
	if ! (any_root enter_named "$2" && same_file "$root/$1" .) || (any_root has_stranger "$3"); then fail unexpected; fi
	shift 3
	"$@"
}

# borrows succeeds if the session takes a forwarded ssh-agent. One that was started on "local" has this machine's own.
borrows() { [ -h agent ] && [ ! -e local.v1 ]; }

# in_folder ID COMMAND... runs a command in a session's folder.
in_folder() {
	any_root enter "$1" || exit "$removed"
	shift
	exec "$@"
}

# result ID prints an ended session's status on one line, and then its last output.
result() {
	any_root enter "$1" || fail removed
	line status
	cat output 2>/dev/null || :
}
