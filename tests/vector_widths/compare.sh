#!/usr/bin/env bash
# compare.sh NATIVE OTHER [CPU FLAG]: two builds of probe.cpp give the same numbers. Skipped on a CPU without the flag.
set -euo pipefail
[[ -z ${3:-} ]] || grep -qw "$3" /proc/cpuinfo || exit 77
expected=$("$1")
found=$("$2")
paste <(echo "$expected") <(echo "$found") | awk '
  NF != 4 || /nan/ || $1 - $3 > $2 || $3 - $1 > $2 { print "line " NR ": " $1 " against " $3; bad = 1 }
  END { exit bad || NR < 70000 }'
