# Starts a session in tmux.

# tmux_check prints where tmux is, and fails unless it is there and new enough.
tmux_check() {
	case $(tmux -V 2>/dev/null) in
	'') fail no-tmux ;;
	'tmux '[012].* | 'tmux 3.'[01] | 'tmux 3.'[01][a-z]) fail old-tmux ;;
	esac
	command -v tmux
}

# tmux_create COLUMNS ROWS CONFIG PANE_SCRIPT. The command's script goes through a FIFO,
# so that no value is ever stored.
tmux_create() {
	tmux_check >/dev/null
	begin_session tmux_kill_server
	printf '%s' "$3" >tmux.conf && printf '%s' "$4" >pane.sh &&
		command -v tmux >program && mkfifo launch || exit
	# This takes the disk space for the command's result while there still is some.
	echo 255 >status.new && dd if=/dev/zero of=output.new bs=1024 count=256 2>/dev/null || exit
	term='screen-256color'
	infocmp tmux-256color >/dev/null 2>&1 && term='tmux-256color'
	echo "set -s default-terminal $term" >>tmux.conf
	umask "$mask"
	# If this script is killed outright, the command never comes, and the server clears up by itself.
	tmux -u -S socket -f tmux.conf new-session -d -x "$1" -y "$2" sh pane.sh \; \
		run-shell -b -d 30 "[ ! -p ../$id/launch ] || { rm -rf ../$id; kill #{pid}; }" >/dev/null || exit

	claim_name
	command_script >launch || exit
	keep_session tmux
}
