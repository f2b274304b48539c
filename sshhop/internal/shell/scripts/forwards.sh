# Frees the ports and sockets that an earlier connection's remote forwards still hold. It follows shlib's process.sh.

# end_server SUPERVISOR SERVER OWN_SERVER TICKS ends the sshd process of a dead
# connection, and waits up to that many twentieths of a second for it. The pids are
# trusted only while they are still child and parent.
end_server() {
	describe "$1" && [ "$parent" = "$2" ] && [ "$2" != "$3" ] || return 0
	case $(name_of "$2") in *sshd*) kill "$2" ;; *) return 0 ;; esac
	ticks=$4
	while [ $((ticks -= 1)) -ge 0 ] && kill -0 "$2"; do sleep 0.05; done
}

# remove_sockets PATH... removes those that nothing listens on. sshd leaves a
# socket's file behind, and then cannot bind it again.
remove_sockets() {
	# The flags 00010000 mark a listener. Its clients are listed under the same path.
	live=$(LC_ALL=C sed -n '/ 00010000 /p' /proc/net/unix || netstat -an -f unix) || return 0
	newline='
'
	for path; do
		case $live$newline in
		*" $path$newline"*) ;;
		*) [ -S "$path" ] && rm -f -- "$path" ;;
		esac
	done
}
