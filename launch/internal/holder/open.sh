# Returns to a session or starts one, whichever dl would choose. It follows store.sh
# and checkout.sh. See open.go for why dl does not ask first.
#
#   dir                 where the command would start. Its script is in hop_inner_script
#   guessed             is set unless dl has just listed the sessions
#   back_id, back_name  the session to return to, if any. With among, no other names may be taken
#   base                the name for a new session. With numbered, base-2 and so on will do
#   passed              the sessions that the line does not mean, as " ID ID ", or "all"
#   known_dir           where dl expects the command to start, if it knows, and json_dir the same for JSON
#   record_1 to _3      the new session's record, less its name and its directory

# open_session CREATE... prints "opened HOLDER ID NAME" last. A holder's function CREATE
# starts a new session. Without one, none may be started. If things are not as dl expected,
# it fails with choose-again.
open_session() {
	[ -z "$guessed" ] || [ "${known_dir:-$dir}" = "$dir" ] || fail choose-again
	[ -z "$among" ] || ! (any_root has_stranger "$among") || fail choose-again
	[ -z "$back_id" ] || ! (any_root go_back) || return 0
	[ $# != 0 ] || fail choose-again
	[ "$passed" = all ] || ! (any_root has_rival) || fail choose-again
	if [ -z "$json_dir" ]; then
		case $dir in *[\"\\]* | *[[:cntrl:]]*) fail choose-again ;; esac
		json_dir=$dir
	fi
	name=$base number=1
	skip_taken_names
	"$@"
}

# list_after STATUS is the listing that follows open_session. It asks the holders only if dl must choose.
list_after() {
	[ "$1" != 0 ] || ask=say_if_gone
	list
}

# go_back succeeds if the session to return to is in this root, still has its name and a
# record that dl can read, and runs.
go_back() {
	enter_named "$back_name" && same_file "$root/$back_id" . && [ ! -e status ] || return
	read_record >/dev/null
	[ -n "$held_by" ] && holder_lives && echo "opened $held_by $back_id $back_name"
}

# has_rival succeeds if a session runs that the line may mean, and that dl has not ruled out.
has_rival() {
	for link in "$root/name.$base" "$root/name.$base"-[0-9]*; do
		if ! enter_named "${link##*/name.}" || ! cd -P . || [ -e status ]; then continue; fi
		case $passed in *" ${PWD##*/} "*) continue ;; esac
		# Without the link, only dl can tell the session's directory.
		[ -h dir.v1 ] && ! same_file dir.v1 "$dir" || return 0
	done
	return 1
}

# skip_taken_names moves name on to one that no session has. That of a lost session is
# free, but only once dl has removed the session.
skip_taken_names() {
	own_root=$root
	while any_root enter_named "$name"; do
		root=$own_root
		read_record >/dev/null
		[ -z "$guessed" ] || [ -z "$held_by" ] || holder_lives || [ -e status ] || fail choose-again
		next_name
	done
	root=$own_root
}

# next_name moves name on by one number, or exits if the line has asked for that very name.
next_name() {
	[ -n "$numbered" ] || fail choose-again
	name=$base-$((number += 1))
}

# begin_session UNDO makes the new session's folder, and enters it. If this script ends before it
# calls keep_session, as when dl is killed, the function UNDO ends the holder, and the folder goes.
# The caller must go back to the umask in mask before it starts the holder.
begin_session() {
	undo=$1 mask=$(umask)
	umask 077
	mkdir -p "$root/$id" && cd "$root/$id" || exit
	trap 'trap "" HUP INT PIPE TERM; "$undo"; rm -rf "${root:?}/$id"' EXIT
	trap 'exit 1' HUP INT PIPE TERM
	register_root
	claim .
	# The empty owner takes its disk space now, so that an attach needs none.
	write_record && printf '%s' "$DL_IDENTITY" >identity && echo >owner || exit
	# The session's processes inherit the id: see end_remains. They outlive this attach and its terminal.
	export DL_SESSION_ID="$id"
	unset DL_BRINGS_RELAY DL_IDENTITY SSH_TTY
	link_dir "$dir"
	[ -z "$DL_CLIENT" ] || [ -z "$SSH_AUTH_SOCK" ] || link_agent
	unset DL_CLIENT
	record_checkout &
}

# link_agent has the session reach the ssh-agent through a link: see offer_agent. A socket's
# path has a limit, so a folder with a long one needs a second link in a short place.
link_agent() {
	[ "$DL_CLIENT" != local ] || true >local.v1 || return # see borrows
	ln -s "$SSH_AUTH_SOCK" agent || return
	short=$PWD/agent
	if ! fits_socket "$short"; then
		short=${TMPDIR:-/tmp}/dl-agent-$id
		fits_socket "$short" || short=/tmp/dl-agent-$id
		ln -s "$PWD/agent" "$short" 2>/dev/null && ln -s "$short" agent.v1 || return
	fi
	SSH_AUTH_SOCK=$short
}

# fits_socket PATH counts bytes, where bash would count characters.
fits_socket() (LC_ALL=C && [ ${#1} -lt 104 ])

write_record() { printf '%s\n' "$record_1$name$record_2$json_dir$record_3" >record; }

# keep_session HOLDER calls off the clearing up that begin_session arranged, and reports the session.
keep_session() {
	trap - EXIT
	echo "opened $1 $id $name"
}

# command_script prints the command's script. It starts from the home directory as a
# plain launch does, or OLDPWD would name the session's folder.
command_script() {
	# shellcheck disable=SC2016 # for that script to expand
	printf '%s\n' 'dl_session_folder=$PWD; cd 2>/dev/null || cd /' "$hop_inner_script"
}

# claim_name makes the session's link. Of two launches at once only one gets the
# name, and the other goes on to the next or lets dl choose again.
claim_name() {
	until link_name; do
		next_name
		write_record || exit
	done
	wait # for record_checkout, which has run beside the rest
}

# link_name fails if the name is taken, in this root or another. The link of a session
# whose folder is gone does not count.
link_name() {
	[ ! -d "../name.$name" ] || return
	[ ! -L "../name.$name" ] || [ -d "../name.$name" ] || rm -f "../name.$name"
	if ! ln -sn "$id" "../name.$name" 2>/dev/null; then
		[ ! -d "../name.$name" ] || return
		ln -sn "$id" "../name.$name" || exit # this time it may say why
	fi
	(any_root names_another) || return 0
	rm -f "../name.$name"
	return 1
}

# names_another succeeds if this root has another session of the new one's name.
names_another() {
	[ -d "$root/name.$name" ] && ! same_file "$root/name.$name" . && (enter_named "$name")
}
