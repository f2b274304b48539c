# Becomes a command whose name begins with a dash. bash would take that name for
# an option, and dash knows no "exec --". find_command.sh has set dl_file.
shift
case $dl_file in -*) dl_file=./$dl_file ;; esac
exec "$dl_file" "$@"
