# Prints "locked" if this is a Mac whose Keychain is out of reach, and the agent has no other login: neither
# the file $1 in its $folder, nor any of the variables that follow. It reads no secret.
[ "$(uname -s)" = Darwin ] && [ ! -s "${folder:?}/$1" ] || exit 0
shift
for name; do
	eval "[ -z \"\${$name:+set}\" ]" || exit 0
done
security show-keychain-info >/dev/null 2>&1 || echo locked
