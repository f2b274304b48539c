# Makes the file $dl_tool the command's editor. Programs read these variables as shell lines, so an odd path is quoted.

case $dl_tool in
*\'*) dl_tool= ;;
*[\ \"\$\`\\\(\)\&\;\|\<\>]*) dl_tool="'$dl_tool'" ;;
esac
[ -z "$dl_tool" ] || export DL_OWN_VISUAL="${VISUAL-}" DL_OWN_EDITOR="${EDITOR-}" VISUAL="$dl_tool" EDITOR="$dl_tool"
