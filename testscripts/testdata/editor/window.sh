#!/bin/sh
# window --wait FILE is an editor that uses no terminal. It puts the path in ~/opened, waits
# for ~/typed, and moves that file's text to the end of FILE.
echo "$2" >"$HOME/opened"
until [ -s "$HOME/typed" ]; do sleep 0.05; done
cat "$HOME/typed" >>"$2" && rm "$HOME/typed" "$HOME/opened"
