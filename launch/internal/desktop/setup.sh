# shellcheck shell=sh disable=SC2030,SC2031 # each subshell sets its own PATH
# Runs in the shell that is about to become the launch's command, so it changes
# nothing there but BROWSER. A failure costs the feature, and never the launch.

# dl_make_folder FOLDER makes it, unless the account has it already: a session's relay may get there first.
dl_make_folder() {
	# shellcheck disable=SC3067 # dash, BusyBox and bash all have -O
	mkdir "$1" || { [ ! -L "$1" ] && [ -d "$1" ] && [ -O "$1" ]; }
}

# dl_offer_browser SCRIPT FOLDER... makes the first folder in which the script can
# be executed, and points BROWSER at it.
dl_offer_browser() {
	dl_opener=$1
	shift
	for dl_desktop; do
		(
			PATH=$PATH:/usr/bin:/bin
			umask 077
			dl_make_folder "$dl_desktop" && printf '%s' "$dl_opener" >"$dl_desktop/open" && exec chmod 700 "$dl_desktop/open"
		) || continue
		[ -x "$dl_desktop/open" ] && export BROWSER="$dl_desktop/open" && return
		command -p rm -rf "$dl_desktop"
	done
	dl_desktop=
} 2>/dev/null

# dl_record_ports FOLDER... lists the listeners in the folder that has been made, or else in the first.
dl_record_ports() (
	PATH=$PATH:/usr/bin:/bin
	umask 077
	[ -n "$dl_desktop" ] || dl_make_folder "$1" || exit
	# The watcher may be running already, and must not read half a list.
	cd "${dl_desktop:-$1}" && dl_list_ports >ports.part && exec mv -f ports.part ports.v1
) </dev/null 2>/dev/null
