# Lends this connection's ssh-agent to the sessions that were started with one. It follows
# store.sh and attach.sh, and talks as sshhop's LendAgent describes.
#
# For this, a holder named H defines H_await_end, which execs a program that ends with the command.

lend() {
	mine=offer.v1.$$.$HOP_LENDER.$DL_CLIENT
	trap 'trap "" HUP PIPE TERM; kill $! 2>/dev/null; each_borrower take_agent_back' EXIT
	trap exit HUP PIPE
	while [ -S "$SSH_AUTH_SOCK" ]; do
		each_borrower offer_if_running
		printf '\nlent\n'
		await_borrowers </dev/null &
		read -r _ || return
		kill $! 2>/dev/null
		wait $!
	done
}

# each_borrower COMMAND runs a command in the folder of each session that was started with a forwarded ssh-agent.
each_borrower() { (any_root each_in_root "$1"); }

each_in_root() {
	for link in "$root"/name.*; do
		! enter_named "${link##*/name.}" || ! borrows || "$1"
	done
	return 1
}

still_runs() { [ ! -e status ] && read_record >/dev/null && [ -n "$held_by" ] && holder_lives; }

# offer_if_running leaves a session with its keys while another machine is attached to it.
offer_if_running() {
	still_runs || return
	# This machine's earlier offers may be of a connection that has died in silence, on which ssh would hang.
	for offer in offer.v1.*."$HOP_LENDER.$DL_CLIENT" offer.v1.*.attach."$DL_CLIENT"; do
		[ ! -h "$offer" ] || same_file "$offer" "$SSH_AUTH_SOCK" || rm -f "$offer"
	done
	for offer in offer.v1.*.attach.*; do
		if same_file "$offer" agent; then
			ln -sfn "$SSH_AUTH_SOCK" "$mine"
			return
		fi
	done
	offer_agent "$mine"
}

# take_agent_back cuts the link, as the connection may stay open. An ssh-agent of the host's own is not dl's to take.
take_agent_back() {
	[ -h "$mine" ] || return
	if [ -n "$HOP_LOGIN_AGENT" ]; then withdraw_agent "$mine"; else withdraw_agent "$mine" none; fi
}

name_if_running() { ! still_runs || { printf '%s\n' "$PWD" && exit; }; }

# await_borrowers prints "idle" once none runs. To wait for one at a time takes a single process.
await_borrowers() {
	trap 'kill $!; exit' TERM
	while folder=$(each_borrower name_if_running); [ -n "$folder" ]; do
		cd "$folder" || continue
		read_record >/dev/null
		"${held_by}_await_end" >/dev/null 2>&1 &
		wait $!
		# Pause if the holder cannot wait, so that this is no tight loop.
		! still_runs || {
			sleep 1 &
			wait $!
		}
	done
	echo idle
}

dl_await_end() { exec ./dl-holder 1 wait; }

tmux_await_end() {
	find_tmux
	exec "$tmux" -S socket set-hook -g session-closed 'wait-for -S dl-end' \; has-session \; wait-for dl-end
}
