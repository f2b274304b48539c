#!/bin/sh
# fetch PORT[/PATH] prints a page of this machine's loopback.
exec busybox wget -q -Y off -O - "http://127.0.0.1:$1"
