package shell

import "fmt"

// ClearForwards is the script that makes room for remote forwards. It ends the
// sshd process that still listens for a connection which died in silence under
// stale, and removes each of the sockets that nothing listens on any more.
func ClearForwards(stale Process, sockets []string) string {
	script := "{\n"
	if stale.Server > 1 {
		script += fmt.Sprintf(evict, stale.Supervisor, stale.Server)
	}
	if len(sockets) > 0 {
		script += fmt.Sprintf(removeSockets, quoteAll(sockets))
	}
	return script + "exit 0; }\n"
}

// evict trusts the pids only while they are still parent and child. $1 is the
// server of this very session.
const evict = `field() { sed -n "s/^$2:[[:space:]]*//p" "/proc/$1/status" || ps -o "$3=" -p "$1" | tr -d ' '; }
if [ "$(field %d PPid ppid)" = %d ] && [ "$1" != %[2]d ]; then
	case $(field %[2]d Name comm) in *sshd*)
		kill %[2]d
		for i in 1 2 3 4 5 6 7 8 9 10; do kill -0 %[2]d || break; sleep 0.05; done
	esac
fi
`

// sshd leaves a socket's file behind, and then cannot bind it again.
const removeSockets = `live=$(cat /proc/net/unix || netstat -an -f unix) && for path in %s; do
	case "$live
" in *" $path
"*) ;; *) [ -S "$path" ] && rm -f -- "$path";; esac
done
`
