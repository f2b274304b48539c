# Sets SHELL where the server has not, as devpod's does not for root.
if [ -z "$SHELL" ]; then
	SHELL=$(getent passwd "$(id -u)" || LC_ALL=C grep "^[^:]*:[^:]*:$(id -u):" /etc/passwd)
	SHELL=${SHELL##*:}
	export SHELL="${SHELL:-/bin/sh}"
fi
