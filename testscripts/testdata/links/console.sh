#!/bin/sh
# console [LINE] runs that line, and then each that is typed. After the Nth it prints "[N:STATUS]".
count=0 line=$1
while eval "$line"; echo "[$count:$?]"; read -r line; do
	count=$((count + 1))
done
