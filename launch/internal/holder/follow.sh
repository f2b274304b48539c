# Follows the sessions of an account. It comes after store.sh and drive.sh.

# follow PROGRAM passes on what the holder's command "follow" prints. After each of its lines
# "list ID NAME" it lists that session, if that is this machine's, and prints "over".
follow() {
	register_root
	roots='' ask=: list_more=list_checkout
	any_root add_root
	"$1" 1 follow "$roots" | relay
}

relay() {
	while IFS= read -r said; do
		printf '%s\n' "$said"
		case $said in list\ *) ;; *) continue ;; esac
		said=${said#* } root=$first_root
		! any_root enter_link "${said% *}" "${said#* }" </dev/null || list_session "${said#* }"
		echo over
	done
}

# add_root fails, so that any_root goes on to the next.
add_root() {
	[ ! -d "$root" ] || roots="$roots$root
"
	return 1
}

# enter_link ID NAME is enter_named, if the name is that session's.
enter_link() { enter_named "$2" && same_file "$root/$1" .; }
