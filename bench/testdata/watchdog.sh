#!/usr/bin/env bash
# watchdog.sh PID_FILE CWD ANCESTOR_PID_FILE: the watchdog's check as a shell script, to measure
# it against. Exits 0 when the process is alive, runs from CWD and descends from the ancestor.
set -euo pipefail

pid=$(cat "$1")
owner=$(cat "$3")

state=$(ps -o stat= -p "$pid")
[[ $state != Z* ]]

if [[ -d /proc ]]; then
  cwd=$(readlink "/proc/$pid/cwd")
else
  cwd=$(lsof -a -p "$pid" -d cwd -Fn | sed -n 's/^n//p')
fi
[[ $cwd -ef $2 ]]

while ((pid != owner)); do
  pid=$(ps -o ppid= -p "$pid" | tr -d ' ')
  ((pid > 0))
done
