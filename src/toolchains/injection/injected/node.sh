#!/bin/sh
# Stands in for `node`: puts verdict's preload back into NODE_OPTIONS, then starts the next `node` in PATH.
shims=${0%/*}
PATH=:$PATH:
while case $PATH in *":$shims:"*) true ;; *) false ;; esac; do
  PATH=${PATH%%":$shims:"*}:${PATH#*":$shims:"}
done
PATH=${PATH#:}
PATH=${PATH%:}
option="--require=\"$shims/bootstrap.cjs\""
case $NODE_OPTIONS in
  *"$option"*) ;;
  *) export NODE_OPTIONS="$option $NODE_OPTIONS" ;;
esac
eval "$VERDICT_DYLD"
exec node "$@"
