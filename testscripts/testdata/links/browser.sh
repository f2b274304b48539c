#!/bin/sh
# browser [NAME] LINK adds the link to the file NAME.links, and fetches it or its
# redirect_uri into NAME.page if that is on localhost. It connects to nothing else.
name=browser
[ $# = 1 ] || { name=$1 && shift; }
printf '%s\n' "$1" >>"$WORK/$name.links"
page=${1##*redirect_uri=}
case $page in
http://localhost:*) fetch "${page#http://localhost:}" >"$WORK/$name.page" ;;
esac
