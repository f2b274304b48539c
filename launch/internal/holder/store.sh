# shellcheck shell=sh
# Keeps the persistent sessions of one account, whichever holder each has.
#
# A session is a folder named by its id, and a link "name.NAME" to that folder.
# Each function works inside the folder, which keeps a socket's path short.
#
# The holders' own scripts follow this one. That of a holder named H defines:
#   H_clients  prints how many are attached, and fails if the holder is gone
#   H_show     shows the session on this terminal, for as long as it can
#   H_end      ends the command and the holder, as far as they still run

machine=
# Machines that share a home directory do not share their processes. A container
# may gain its id later, and must not lose its sessions by that.
root=${XDG_STATE_HOME:-$HOME/.local/state}/dl/sessions
[ -d "$root/host" ] || { read -r machine </etc/machine-id; } 2>/dev/null
machine=${machine%"${machine#??????}"}
root=${DL_ROOT:-$root/${machine:-host}}
unset DL_ROOT

# The exit codes, as in store.go.
name_taken=3 ended=10 taken_over=11 removed=12 lost=13

# line FILE prints the first line of a file, which need not exist, and leaves it in text.
line() {
	text=
	[ ! -e "$1" ] || IFS= read -r text <"$1"
	printf '%s\n' "$text"
}

# list HOLDER... prints "KEY VALUE" lines: the root, and then each session. A
# record that names no holder means the first.
list() {
	printf 'root %s\n' "$root"
	for link in "$root"/name.*; do
		cd "$link" 2>/dev/null || continue
		printf 'session %s\n' "${link##*/name.}"
		printf 'record '
		line record
		named=$1
		case $text in *'"holder":"'*) named=${text#*'"holder":"'} ;; esac
		# Ask the holder before reading the status, or a command that ends in between would seem lost.
		for holder; do
			[ "$holder" = "${named%%\"*}" ] || continue
			printf 'clients '
			"${holder}_clients" || echo gone
		done
		for file in identity owner status; do
			printf '%s ' $file
			line $file
		done
	done
}

# receive_record stores the first two lines of stdin: the record and the identity.
receive_record() {
	IFS= read -r text && printf '%s\n' "$text" >record &&
		IFS= read -r text && printf '%s' "$text" >identity
}

# link_agent leads SSH_AUTH_SOCK through a link, which each attach points at its
# own connection's ssh-agent. A socket's path has a limit.
link_agent() {
	if [ -n "$SSH_AUTH_SOCK" ] && [ ${#PWD} -lt 98 ]; then
		ln -s "$SSH_AUTH_SOCK" agent
		SSH_AUTH_SOCK=$PWD/agent
	fi
}

# claim_name ID NAME makes the session's link, or exits. Of two launches at once,
# only one gets past this and starts its command.
claim_name() {
	[ ! -L "../name.$2" ] || [ -d "../name.$2" ] || rm -f "../name.$2"
	ln -sn "$1" "../name.$2" || { [ -d "../name.$2" ] && exit $name_taken; exit 1; }
}

# has_name ID NAME succeeds until the session's removal begins.
has_name() {
	[ "$(readlink "$root/name.$2")" = "$1" ]
}

# still_ours succeeds unless someone else has attached since this dl found the session.
still_ours() {
	case $(line owner) in "$token" | "$last_owner") ;; *) return 1 ;; esac
}

# attach HOLDER ID NAME TOKEN LAST_OWNER RETURNING [ARG] shows the session. Its exit code
# says why that stopped, and is 0 if the session can be attached to again. A return
# after a drop yields to a newer attach, where a first attach takes over.
attach() {
	holder=$1 token=$4 last_owner=$5
	cd "$root/$2" 2>/dev/null || exit $removed
	if [ "$6" = false ] || still_ours; then
		umask 077
		echo "$token" >"owner.$token" && mv "owner.$token" owner
		[ -s identity ] || printf '%s' "$DL_IDENTITY" >identity
		[ -z "$SSH_AUTH_SOCK" ] || [ "$SSH_AUTH_SOCK" = "$PWD/agent" ] || ln -sfn "$SSH_AUTH_SOCK" agent
		"${holder}_show" "$7"
	fi

	# A later check overrules an earlier one, as the session may move on between them.
	outcome=0
	still_ours || outcome=$taken_over
	"${holder}_clients" >/dev/null 2>&1 || outcome=$lost
	[ ! -e status ] || outcome=$ended
	has_name "$2" "$3" || outcome=$removed
	exit $outcome
}

# result ID prints an ended session's status on one line, and then its last output.
result() {
	cd "$root/$1" 2>/dev/null || exit $removed
	line status
	cat output 2>/dev/null || :
}

# remove HOLDER ID NAME ends the command if it runs, and deletes the session.
remove() {
	cd "$root/$2" 2>/dev/null || return 0
	! has_name "$2" "$3" || rm -f "../name.$3"
	"$1_end"
	cd "$root" && rm -rf "./$2"
}
