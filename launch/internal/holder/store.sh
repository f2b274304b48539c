# Keeps the persistent sessions of one account, whichever holder each has.
#
# A session is a folder named by its id, and a link "name.NAME" to that folder.
# Each function works inside the folder, which keeps a socket's path short.
# Both are in a root: see roots.sh, which comes before this script.
#
# The holders' own scripts follow this one. That of a holder named H defines:
#   H_clients  prints how many are attached, and fails if the holder is gone
#   H_show     shows the session on this terminal, for as long as it can
#
# Starting, driving and removing a session have scripts of their own. They are sent only
# when they are needed, as a script of over some 14 KB costs TCP another round trip.

# The function with which list asks each holder, if not say_attached. survey asks for more, and open.sh for less.
ask=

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
	for link in "$root"/name.*; do
		cd "$link" 2>/dev/null || continue
		list_session "${link##*/name.}"
	done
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
	[ -n "$ask" ] || ask=say_attached
	[ -z "$held_by" ] || "$ask"
	for file in identity owner status; do
		printf '%s ' $file
		line $file
	done
}

# holder_lives succeeds if the session of read_record still has its holder. To save a
# process, it first looks whether the holder's pid works in this folder. So does this
# shell, which after a restart may have been given that pid.
holder_lives() {
	line holder >/dev/null
	same_file "/proc/${text:-0}/cwd" . && ! same_file "/proc/$text" /proc/self && return
	"${held_by}_clients" >/dev/null
}

say_attached() { printf 'clients '; "${held_by}_clients" || echo gone; }

say_if_gone() { holder_lives || echo 'clients gone'; }

# has_name ID NAME succeeds until the session's removal begins.
has_name() {
	[ "$(readlink "$root/name.$2")" = "$1" ]
}

# still_ours succeeds unless someone else has attached since this dl found the session.
still_ours() {
	case $(line owner) in "$token" | "$last_owner") ;; *) return 1 ;; esac
}

# attach TOKEN LAST_OWNER RETURNING ARG HOLDER ID NAME shows the session. Its exit code
# says why that stopped: see attachStatus. It is 0 if the session can be attached to again.
# A return after a drop yields to a newer attach, where a first attach takes over.
attach() {
	token=$1 last_owner=$2 holder=$5
	any_root enter "$6" || exit "$removed"
	if [ "$3" = false ] || still_ours; then
		umask 077
		# Writing over the old token works on a full disk too.
		echo "$token" 1<>owner
		[ -s identity ] || (printf '%s' "$DL_IDENTITY" >identity) 2>/dev/null
		[ -z "$SSH_AUTH_SOCK" ] || [ "$SSH_AUTH_SOCK" = "$PWD/agent" ] || ln -sfn "$SSH_AUTH_SOCK" agent
		"${holder}_show" "$4"
	fi

	# A later check overrules an earlier one, as the session may move on between them.
	outcome=0
	still_ours || outcome=$taken_over
	"${holder}_clients" >/dev/null 2>&1 || outcome=$lost
	[ ! -e status ] || outcome=$ended
	has_name "$6" "$7" || outcome=$removed
	exit "$outcome"
}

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
