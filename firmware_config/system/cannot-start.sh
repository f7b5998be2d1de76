#!/bin/sh
# Runs after the aid has ended. If it failed before it had an output, nothing has told the wearer, so this does.
# It needs no Python, which may be what is broken. Its arguments are the command that switches the motors off.
[ "$SERVICE_RESULT" != success ] && [ ! -e "$RUNTIME_DIRECTORY/outputs-up" ] || exit 0

timeout 6 "$@" --alarm &
words=$RUNTIME_DIRECTORY/cannot-start.wav
echo "No guidance. Footwise cannot start." | espeak-ng -a 200 -w "$words"
# The settings may name the wrong card, so every one is tried.
for output in default $(aplay -L | grep '^sysdefault:'); do
    timeout 5 aplay -q -D "$output" "$words" &
done
sleep 4 # also spaces the tries out, to spare the battery
wait
