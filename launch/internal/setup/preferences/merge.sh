# Stores the user's settings file, merged with their preferences, as dl_merged.
#
#   here  the file's path, the agent's folder, the checkout, the container's folder and the file's text, each with a NUL after it
#   dl    the size of the merged text, on a line, and then that text
#   here  "written"

[ -n "$dl_merged" ] || fail file "there is no such file that can be read"
printf '%s\0' "$dl_theirs" "$dl_folder" "$dl_checkout" "$dl_container" "$dl_text"
read -r size || exit 0
mkdir -p "${dl_merged%/*}" || exit
trap 'rm -f "$dl_merged.$$"' EXIT
cat >"$dl_merged.$$" && [ $(($(wc -c <"$dl_merged.$$"))) = "$size" ] && mv -f "$dl_merged.$$" "$dl_merged" && echo written
