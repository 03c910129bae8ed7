#!/usr/bin/env bash
# build_and_fit.sh installed|fetched|fetched_wide|starter SOURCE BUILD: builds a program outside the checkout, and runs it.
set -euo pipefail
way=$1 source=$2 build=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
if [[ $way == starter ]]; then
  cmake --install "$build" --prefix "$work/prefix" >/dev/null
  cp -r "$source/starter" .
  cmake -S starter -B out -G Ninja -DCMAKE_PREFIX_PATH="$work/prefix" >/dev/null
  cmake --build out --parallel 2
  out/model toys 10 --events 1000
  exit
fi

mkdir project
cp "$source/tests/consumer/CMakeLists.txt" project/

if [[ $way == installed ]]; then
  cmake --install "$build" --prefix "$work/prefix" >/dev/null
  (cd prefix/include && find amp -name '*.hpp' -not -name catch2.hpp | sort | sed 's/.*/#include <&>/') >project/model.cpp
  cat "$source/examples/ds_to_kpipi.cpp" >>project/model.cpp
  options=(-DCMAKE_PREFIX_PATH="$work/prefix")
else
  if [[ $way == fetched ]]; then
    cp "$source"/examples/hosts/{bound_calls.cpp,d0_to_kpipi0.hpp} project/
  else
    cp "$source/tests/vector_widths/probe.cpp" project/
  fi
  git init --quiet --initial-branch=main amp
  cp -r "$source"/{CMakeLists.txt,cmake,include,src} amp/
  git -C amp add .
  git -C amp -c user.name=test -c user.email=test@example.invalid commit --quiet --no-gpg-sign --message=amp
  # Unoptimised, and wider vectors than Ceres was built for: no inline function of the two may clash.
  arch=$(grep -qw avx2 /proc/cpuinfo && echo x86-64-v3 || echo native)
  options=(-DAMP_GIT_URL="file://$work/amp" -DCMAKE_CXX_FLAGS="-march=$arch")
fi

cmake -S project -B out -G Ninja "${options[@]}" >/dev/null
cmake --build out
if [[ $way == fetched ]]; then
  [[ $(out/model) == "$("$build/examples/bound_calls")" ]]
  exit
elif [[ $way == fetched_wide ]]; then
  "$source/tests/vector_widths/compare.sh" "$build/tests/probe" out/model
  exit
fi
# A second file could include every header too: none defines a symbol that would then be defined twice.
[[ $(nm --extern-only --defined-only out/CMakeFiles/model.dir/model.cpp.o | awk '$2 !~ /[uVW]/ { print $3 }') == main ]]
out/model generate 300 --out data.csv
out/model generate 2000 --flat --out mc.csv
# The compiler's default vectors give what the native ones do.
minimum() { "$1" fit --data data.csv --mc mc.csv --starts 2 --float Kst892.mass | grep -o 'Converged at NLL = [-0-9.]*'; }
found=$(minimum out/model)
[[ $found == "$(minimum "$build/examples/ds_to_kpipi")" ]]
