# shellcheck disable=SC2016,SC2089,SC2090 # the quoted commands are for other shells
# Finds the state that an interactive login ends up with. It comes after shlib's
# family.sh and find_files.sh. Each part of the answer stands between the nonce with
# the part's name, and the nonce with a dot.
#
# The nonce and a name are always two words here, so that an echo of a command is
# not taken for its answer.

# Until the probe is finished, the end of input kills this shell's descendants. So a
# start-up file that hangs leaves nothing behind. The process group is not ours to
# kill, since on some hosts the server is in it.
trap 'family_of $$ $$ && kill_family' EXIT

dl_finish() {
	trap - EXIT
	exit
}

# This prints a line for the umask, for each limit, and for each variable that names
# a file which exists. Those variables also go into the file $DL_PATHS, for dl_lasting.
dl_facts='printf "umask "; umask
for o in c d f l m n p s t u v; do
	for k in H S; do printf "%s " "$k$o"; ulimit "-$k" "-$o" 2>/dev/null || echo; done
done
env | while IFS== read -r name value; do
	case $value in (/*) [ -e "$value" ] || continue ;; (*) continue ;; esac
	echo "$name exists"
	printf "%s=%s\n" "$name" "$value" 2>/dev/null >>"${DL_PATHS:-/dev/null}"
done'

# This command prints those facts and the environment, as parts that are named after
# its next word. It reads the same in every login shell. It names the sh that runs
# launches: the login's PATH may lead to another, whose ulimit has other letters and units.
dl_dump="'$(command -v sh)' -c 'printf %s @nonce@ . @nonce@ \$0-facts; eval \"\$DL_FACTS\"; printf %s @nonce@ . @nonce@ \$0-env; cat /proc/self/environ 2>/dev/null || env -0; printf %s @nonce@ .'"

# This runs the program $shell as an interactive shell, which lists its aliases and
# functions and then its environment. stty keeps a terminal from altering them.
dl_ask='case $shell in
(*bash) list="alias; compgen -A function" ;;
(*zsh) list="alias; typeset +fm \"[^_]*\" \"_*_hook\"" ;;
(*fish) list="functions -a -n | cat" ;;
(*) list=alias ;;
esac
exec "$shell" "$@" -i -c "sh -c \"stty -opost -echo 2>/dev/null; printf %s @nonce@ names\"; $list; $DL_DUMP"'

# dl_begin MINUTES prints the bare environment, and the name of a private folder for
# claims if one can be had. It deletes the claims that are older than that.
dl_begin() {
	export DL_FACTS="$dl_facts"
	eval "$dl_dump bare"
	printf %s @nonce@ claims "$dl_claims" @nonce@ .
	[ -z "$dl_claims" ] || find "$dl_claims" -type f -mmin "+$1" -exec rm -f {} +
}

dl_claims=${TMPDIR:-/tmp}/dl-claims-${USER:-$(id -u)}-$(uname -n)
[ -d "$dl_claims" ] || mkdir -m 700 "$dl_claims"
[ -O "$dl_claims" ] && [ ! -L "$dl_claims" ] || dl_claims=

# Later launches compare the start-up files with the time of this file.
dl_stamp=${dl_claims:+$dl_claims/@nonce@}

# dl_lasting prints the variables whose file has outlived the login's shell. A socket
# never counts, since it may still end with the probe's session.
dl_lasting() {
	printf %s @nonce@ lasting
	while IFS='=' read -r dl_name dl_path; do
		if [ -e "$dl_path" ] && [ ! -S "$dl_path" ]; then echo "$dl_name lasts"; fi
	done <"$DL_PATHS"
	printf %s @nonce@ .
}

# dl_as_if_multiplexed makes start-up files believe that they run inside tmux, screen
# or zellij already, so that they go on rather than start one.
dl_as_if_multiplexed() {
	export TMUX=/dev/null/dl STY=/dev/null/dl ZELLIJ=/dev/null/dl TERM=screen-256color
}

# dl_on_terminal asks the login shell on a terminal of its own, if the host has the
# program script to make one. HUP is ignored so that what the files leave running in
# the background outlives that terminal.
dl_on_terminal() {
	export DL_SHELL="$SHELL"
	set -- 'trap "" HUP; export SHELL="$DL_SHELL" SSH_TTY="$(tty)"; shell=$SHELL; set -- -l; eval "$DL_ASK"'
	case $(script -V 2>&1 </dev/null) in
	*util-linux*) SHELL=/bin/sh script -q -c "$1" /dev/null ;;
	*'usage: script'*) script -q /dev/null sh -c "$1" ;;
	*) shell=$SHELL sh -c "$DL_ASK" sh -l </dev/null ;;
	esac
}

# dl_decline answers every question with Ctrl-D. Enter might be taken for a yes.
dl_decline() {
	while sleep 0.2 && printf '\004'; do :; done
}

# dl_type types a command to an interactive login shell.
dl_type() {
	case $SHELL in
	*csh)
		# csh takes -l only on its own.
		printf '%s\n' 'if (-r ~/.login) source ~/.login' 'printf %s @nonce@ names; alias' "$DL_DUMP" | "$SHELL" -i
		;;
	*)
		# A shell that was exec'd with a pipe for its input has skipped its interactive
		# files. So the first line starts that shell once more, as an interactive one.
		dl_again="sh -c 'shell=\$(readlink /proc/\$PPID/exe || ps -o comm= -p \$PPID); eval \"\$DL_ASK\"' </dev/null"
		printf ' %s\n' "$dl_again" "$DL_DUMP" | "$SHELL" -l -i
		;;
	esac
}

# dl_over WAY says that the shell of that way has ended. The stamp is set only now,
# since the login may write some of its own files. Until then it serves as DL_PATHS.
dl_over() {
	[ ! -s "$DL_PATHS" ] || dl_lasting
	[ -n "$dl_stamp" ] && true >"$dl_stamp" && dl_list_files "$dl_stamp"
	printf %s @nonce@ "$1"
}

# dl_try WAY TERM has the user's shell print its state. Neither tmux nor screen can
# reach its sockets meanwhile, so the user's sessions are left alone.
dl_try() {
	exec 3>&-
	dl_find_files
	export TERM="$2" DL_FACTS="$dl_facts" DL_DUMP="$dl_dump login" DL_ASK="$dl_ask" DL_PATHS="$dl_stamp"
	export TMUX_TMPDIR=/dev/null SCREENDIR=/dev/null/dl
	if [ "$1" != interactive ] || dl_starts_multiplexer; then dl_as_if_multiplexed; fi
	case $1 in
	interactive)
		dl_decline | { dl_on_terminal; dl_over "$1"; } &
		# dl_decline lasts a little longer, and must not hold the session open.
		exec >/dev/null
		wait
		;;
	typed) dl_type; dl_over "$1" ;;
	quiet) "$SHELL" -l -c "$DL_DUMP" </dev/null; dl_over "$1" ;;
	esac
}
