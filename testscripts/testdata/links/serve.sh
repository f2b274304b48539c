#!/bin/sh
# serve PORT TEXT serves a page on loopback from the time that it returns, until "serve PORT".
root=$HOME/www.$1
if [ $# = 1 ]; then
	kill "$(cat "$root/pid")"
	exit
fi
mkdir -p "$root" && echo "$2" >"$root/index.html" || exit
busybox httpd -f -p "127.0.0.1:$1" -h "$root" </dev/null >/dev/null 2>&1 &
echo $! >"$root/pid"
until busybox wget -q -Y off -O /dev/null "http://127.0.0.1:$1" 2>/dev/null; do sleep 0.1; done
