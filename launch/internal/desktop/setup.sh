# shellcheck disable=SC2030,SC2031,SC2154 # each subshell sets its own PATH, and setup.go sets dl_ask
# Runs in the shell that is about to become the launch's command, so it changes
# nothing there but the variables that name the tools. A failure costs the feature, and never the launch.

dl_is_own() {
	[ ! -L "$1" ] && [ -d "$1" ] && [ -O "$1" ]
}

# dl_make_folder FOLDER makes it, unless the account has it already: a relay may get there first.
dl_make_folder() {
	mkdir -p "$1" && dl_is_own "$1"
}

# dl_can_run FILE succeeds if the file is the account's and can be executed.
dl_can_run() {
	dl_is_own "${1%/*}" && [ -s "$1" ] && [ -x "$1" ]
}

# dl_install SCRIPT FILE writes the file whole or not at all, since other launches may be using it.
dl_install() (
	PATH=$PATH:/usr/bin:/bin
	umask 077
	dl_make_folder "${2%/*}" || exit
	printf '%s' "$1" >"$2.$$" && chmod 700 "$2.$$" && exec mv -f "$2.$$" "$2"
	rm -f "$2.$$"
)

# dl_provide SCRIPT FILE... sets dl_tool to the first of the files that is there, which takes no
# process, or that $dl_ask and the script can be installed as. So an account with a usable
# home never looks in /tmp, where other users can make names.
dl_provide() {
	dl_script=$1
	shift
	# Programs split BROWSER at spaces and colons, so a home that has one is passed over.
	case $1 in *[\ :]*) [ $# = 1 ] || shift ;; esac
	for dl_tool; do
		dl_can_run "$dl_tool" && return
		dl_install "$dl_ask$dl_script" "$dl_tool" && dl_can_run "$dl_tool" && return
	done
} 2>/dev/null

# dl_record_ports FOLDER... lists the listeners in the first folder that can be had.
dl_record_ports() (
	PATH=$PATH:/usr/bin:/bin
	umask 077
	for dl_folder; do
		# The watcher may be running already, and must not read half a list.
		dl_make_folder "$dl_folder" && cd "$dl_folder" && dl_list_ports >ports.part && exec mv -f ports.part ports.v1
	done
) </dev/null 2>/dev/null
