# listeners prints a line for each TCP port that this account listens on. The line
# ends with an id of the socket, so that a restarted server gives a new line.

uid=$(id -u)

# proc_listeners prints "proc HEXADDRESS:HEXPORT INODE". The state 0A is LISTEN.
proc_listeners() {
	LC_ALL=C sed -n "s/^ *[0-9]*: \([0-9A-F:]*\) [^ ]* 0A [^ ]* [^ ]* [^ ]*  *$uid  *[^ ]*  *\([0-9]*\) .*/proc \1 \2/p" /proc/net/tcp /proc/net/tcp6
}

# lsof_listeners prints "lsof ADDRESS:PORT DEVICE". macOS has no /proc.
lsof_listeners() {
	PATH=$PATH:/usr/sbin lsof -nP -a -u "$uid" -iTCP -sTCP:LISTEN |
		LC_ALL=C sed -n 's/.* IPv[46]  *\([^ ]*\) .* TCP \([^ ]*\) (LISTEN).*/lsof \2 \1/p'
}

listeners() {
	if [ -r /proc/net/tcp ]; then proc_listeners; else lsof_listeners; fi 2>/dev/null
	return 0
}
