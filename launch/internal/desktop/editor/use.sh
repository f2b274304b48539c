# shellcheck disable=SC2154 # dl_provide sets dl_tool
# Makes edit.sh the command's editor. Programs read these variables as shell lines, so an odd path is quoted.

case $dl_tool in
*\'*) dl_tool= ;;
*[\ \"\$\`\\\(\)\&\;\|\<\>]*) dl_tool="'$dl_tool'" ;;
esac
[ -z "$dl_tool" ] || export DL_OWN_VISUAL="${VISUAL-}" DL_OWN_EDITOR="${EDITOR-}" VISUAL="$dl_tool" EDITOR="$dl_tool"
