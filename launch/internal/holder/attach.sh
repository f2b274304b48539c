# Attaches to a session, and offers it an ssh-agent. It follows store.sh.

# still_ours succeeds unless someone else has attached since this dl found the session.
still_ours() {
	case $(line owner) in "$token" | "$last_owner") ;; *) return 1 ;; esac
}

# A session that was started with an ssh-agent reaches it through the link "agent". Each attach, and each
# run of lend.sh, has a link "offer.v1.*" to its own socket. The newest is used, until it is withdrawn.

# offer_agent OFFER
offer_agent() {
	case $SSH_AUTH_SOCK in "$PWD/agent" | */dl-agent-"${PWD##*/}") return ;; esac # dl runs inside the session
	ln -sfn "$SSH_AUTH_SOCK" "$1" 2>/dev/null
	same_file agent "$SSH_AUTH_SOCK" || ln -sfn "$SSH_AUTH_SOCK" agent
}

# withdraw_agent OFFER [TARGET] goes on to the newest other offer. If there is none, the link is given TARGET, or stays.
withdraw_agent() {
	rm -f "$1"
	[ ! -e agent ] || same_file agent "$SSH_AUTH_SOCK" || return 0
	# shellcheck disable=SC2045 # the names are plain words
	for offer in $(ls -dt offer.v1.*); do
		if [ -S "$offer" ]; then
			same_file agent "$offer" || ln -sfn "$(readlink "$offer")" agent
			return
		fi
		rm -f "$offer"
	done
	[ -z "$2" ] || ln -sfn "$2" agent
} 2>/dev/null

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
		# The desktop's scripts wait for this attach's relay for as long as this process lives.
		[ -z "$DL_BRINGS_RELAY" ] || { echo $$ >attach.v1; } 2>/dev/null
		[ -s identity ] || (printf '%s' "$DL_IDENTITY" >identity) 2>/dev/null
		if [ -h agent ] && [ -n "$DL_CLIENT" ] && [ -n "$SSH_AUTH_SOCK" ] && { borrows || [ "$DL_CLIENT" = local ]; }; then
			trap 'trap "" HUP TERM; withdraw_agent "offer.v1.$$.attach.$DL_CLIENT"' EXIT
			trap 'exit 129' HUP
			trap 'exit 143' TERM
			rm -f offer.v1.*.attach.*
			offer_agent "offer.v1.$$.attach.$DL_CLIENT"
		fi
		"${holder}_show" "$4"
	fi

	# A later check overrules an earlier one, as the session may move on between them.
	outcome=0
	still_ours || outcome=$taken_over
	"${holder}_clients" >/dev/null 2>&1 || outcome=$lost
	[ ! -e status ] || outcome=$ended
	! is_removed && has_name "$6" "$7" || outcome=$removed
	exit "$outcome"
}
