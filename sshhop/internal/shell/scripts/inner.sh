# Checks a command that the launch's Setup is to start by itself.

# dl_inner BEGIN ENTER PREPARE FINISH VERIFY takes the four parts of that command's script, and its check. It
# refuses the launch as the command would, or sets hop_inner_dir and hop_inner_script.
dl_inner() {
	# The dot keeps a line feed at the end of the directory's name.
	hop_inner_dir=$(eval "$2$3$5" >&2 && pwd -P && echo .) || exit
	hop_inner_dir=${hop_inner_dir%??}

	dl_quoted='' dl_rest=$hop_inner_dir dl_quote=\'
	while [ "${dl_rest#*"$dl_quote"}" != "$dl_rest" ]; do
		dl_quoted=$dl_quoted${dl_rest%%"$dl_quote"*}"'\\''"
		dl_rest=${dl_rest#*"$dl_quote"}
	done
	# One compound command, so that a copy that was cut short runs nothing.
	hop_inner_script="{ $1cd '$dl_quoted$dl_rest' || dl_refuse 'nodir 0'
$3$4}
"
}
