# Shows the output of a session's on_create, and succeeds once its command has started. It runs
# in the session's folder. $1 is "true" for a new session, whose log may not be there yet.

if [ "$1" != true ]; then
	[ -e on-create.v1.log ] && [ ! -e on-create.v1.over ] || exit 0
fi
: >>on-create.v1.log && exec 8<on-create.v1.log || exit
until [ -e on-create.v1.over ] || [ -e status ] || [ ! -e record ] || { [ -s holder ] && ! kill -0 "$(cat holder)"; }; do
	cat <&8 || exit
	sleep 0.1 || sleep 1
done 2>/dev/null
cat <&8
[ ! -e on-create.v1.over ] || exit 0
[ "$(cat status 2>/dev/null)" != 127 ] || exit 127
exit 1
