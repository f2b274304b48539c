# shellcheck shell=sh
# Finds the environment that an interactive login ends up with. Each part of the
# answer stands between the nonce with the part's name, and the nonce with a dot.
#
# The nonce and a name are always two words here, so that an echo of a command is
# not taken for its answer.

# Until the probe is finished, the end of input kills all that it has started. So
# a start-up file that hangs leaves nothing behind.
trap 'kill -s KILL 0' EXIT

# This command prints the environment, as the part that its next word names. It
# reads the same in every login shell.
dl_dump="sh -c 'printf %s @nonce@ \$0; cat /proc/self/environ 2>/dev/null || env -0; printf %s @nonce@ .'"

# dl_begin MINUTES prints the bare environment, and the name of a private folder for
# claims if one can be had. It deletes the claims that are older than that.
dl_begin() {
	eval "$dl_dump bare"
	dl_dir=${TMPDIR:-/tmp}/dl-claims-${USER:-$(id -u)}-$(uname -n)
	[ -d "$dl_dir" ] || mkdir -m 700 "$dl_dir"
	# shellcheck disable=SC3067 # every sh in use has -O
	[ -O "$dl_dir" ] && [ ! -L "$dl_dir" ] || dl_dir=
	printf %s @nonce@ claims "$dl_dir" @nonce@ .
	[ -z "$dl_dir" ] || find "$dl_dir" -type f -mmin "+$1" -exec rm -f {} +
}

# dl_type COMMAND types a command to an interactive login shell.
dl_type() {
	case $SHELL in
	*csh)
		# csh takes -l only on its own.
		printf '%s\n' 'if (-r ~/.login) source ~/.login' "$1" | "$SHELL" -i
		;;
	*)
		# A shell that was exec'd with a pipe for its input has skipped its interactive
		# files. So the first line starts that shell once more, as an interactive one.
		dl_again="sh -c 'shell=\$(readlink /proc/\$PPID/exe || ps -o comm= -p \$PPID); exec \"\$shell\" -i -c \"\$DL_DUMP\" </dev/null'"
		printf ' %s\n' "$dl_again" "$1" | DL_DUMP=$1 "$SHELL" -l -i
		;;
	esac
}

# dl_try WAY TERM has the user's shell print its environment, and then says that it is over.
dl_try() {
	export TERM="$2"
	case $1 in
	interactive) "$SHELL" -l -i -c "$dl_dump login" </dev/null ;;
	typed) dl_type "$dl_dump login" ;;
	quiet) "$SHELL" -l -c "$dl_dump login" </dev/null ;;
	esac
	printf %s @nonce@ "$1"
}
