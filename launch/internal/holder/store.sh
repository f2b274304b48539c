# shellcheck shell=sh disable=SC2154 # roots.sh sets root, store.go holders, and family.sh table
# Keeps the persistent sessions of one account, whichever holder each has.
#
# A session is a folder named by its id, and a link "name.NAME" to that folder.
# Each function works inside the folder, which keeps a socket's path short.
# Both are in a root: see roots.sh, which comes before this script.
#
# The holders' own scripts follow this one. That of a holder named H defines:
#   H_clients  prints how many are attached, and fails if the holder is gone
#   H_show     shows the session on this terminal, for as long as it can
#   H_end      ends the command and the holder, as far as they still run

# What list asks each holder. drive.sh's survey asks for more.
ask=clients

# The exit codes, as in store.go.
name_taken=3 ended=10 taken_over=11 removed=12 lost=13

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

# list_session NAME lists the session of this folder, and sets record and held_by. That
# is empty unless the holder is among holders. A record that names none means the first.
list_session() {
	printf 'session %s\nrecord ' "$1"
	line record
	record=$text held_by=${holders%% *}
	case $record in *'"holder":"'*) held_by=${record#*'"holder":"'} && held_by=${held_by%%\"*} ;; esac
	case " $holders" in *" $held_by "*) ;; *) held_by= ;; esac
	# Ask the holder before reading the status, or a command that ends in between would seem lost.
	case $held_by:$ask in
	:*) ;;
	*:look) "${held_by}_look" && list_checkout ;;
	*) list_clients ;;
	esac
	for file in identity owner status; do
		printf '%s ' $file
		line $file
	done
}

list_clients() {
	printf 'clients '
	"${held_by}_clients" || echo gone
}

# begin_session ID UNDO makes a session's folder, and enters it. The first two lines
# of stdin are the record and the identity. If this script ends before it calls
# keep_session, as when dl is killed, the function UNDO ends the holder, and the folder goes.
begin_session() {
	id=$1 undo=$2
	mkdir -p "$root/$id" && cd "$root/$id" || exit
	trap 'trap "" HUP INT PIPE TERM; "$undo"; rm -rf "${root:?}/$id"' EXIT
	trap 'exit 1' HUP INT PIPE TERM
	register_root
	# The session's processes inherit this. See end_remains.
	export DL_SESSION_ID="$id"
	# The empty owner takes its disk space now, so that an attach needs none.
	IFS= read -r text && printf '%s\n' "$text" >record &&
		IFS= read -r text && printf '%s' "$text" >identity && echo >owner || exit
}

keep_session() { trap - EXIT; }

# command_script prints the command's script, which is the rest of stdin. It starts
# from the home directory as a plain launch does, or OLDPWD would name the session's folder.
command_script() {
	# shellcheck disable=SC2016 # for that script to expand
	echo 'dl_session_folder=$PWD; cd 2>/dev/null || cd /'
	cat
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
	! (any_root names_another "$1" "$2") || exit $name_taken
}

# names_another ID NAME succeeds if this root has another session of that name.
names_another() {
	[ -d "$root/name.$2" ] && ! has_name "$1" "$2"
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
	any_root enter "$2" || exit $removed
	if [ "$6" = false ] || still_ours; then
		umask 077
		# Writing over the old token works on a full disk too.
		echo "$token" 1<>owner
		[ -s identity ] || (printf '%s' "$DL_IDENTITY" >identity) 2>/dev/null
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

# in_folder ID COMMAND... runs a command in a session's folder.
in_folder() {
	any_root enter "$1" || exit $removed
	shift
	exec "$@"
}

# result ID prints an ended session's status on one line, and then its last output.
result() {
	any_root enter "$1" || exit $removed
	line status
	cat output 2>/dev/null || :
}

# remove HOLDER ID NAME ends the command if it runs, and deletes the session.
remove() {
	any_root enter "$2" || return 0
	! has_name "$2" "$3" || rm -f "../name.$3"
	id=$2
	"$1_end"
	cd "$root" && rm -rf "./$2"
}

# end_remains PID... ends what a holder that has died has left running, with shlib's
# family.sh. The PIDs are those of the Unix session's leader and of the command.
#
# By now they may be a stranger's. But a pid is not reused while it names a process
# group or a Unix session, so one member that has this session's id proves it ours.
end_remains() (
	spare_self
	for stored; do
		for row in $table; do
			case $row in "$stored":* | *:"$stored" | *:*:"$stored":*) ;; *) continue ;; esac
			has_session_id "${row%%:*}" || continue
			family_of "$stored" || return
			signal_family HUP
			finish_family
			return
		done
	done
)

# has_session_id PID succeeds if the process started with this session's id in its environment.
has_session_id() {
	if [ -r /proc/self/environ ]; then
		tr '\0' '\n' <"/proc/$1/environ"
	else
		ps eww -o command= -p "$1" | tr ' ' '\n'
	fi 2>/dev/null | grep -qx "DL_SESSION_ID=$id"
}
