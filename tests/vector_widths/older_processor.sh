#!/usr/bin/env bash
# older_processor.sh PROGRAM ARCH: a program built for AVX says so on a processor without it.
set -euo pipefail
[[ $2 == native ]] && command -v qemu-x86_64 >/dev/null && grep -qw avx /proc/cpuinfo || exit 77
status=0
message=$(qemu-x86_64 -cpu Nehalem "$1" describe 2>&1) || status=$?
echo "$message"
((status == 2)) && [[ $message == *"built for processors with avx, which this one lacks"* ]]
