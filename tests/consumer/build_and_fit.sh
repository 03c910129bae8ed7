#!/usr/bin/env bash
# build_and_fit.sh installed|fetched SOURCE BUILD: builds a program outside the checkout on amp::amp alone, and fits.
set -euo pipefail
way=$1 source=$2 build=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir project
cp "$source/tests/consumer/CMakeLists.txt" project/

if [[ $way == installed ]]; then
  cp "$source/examples/ds_to_kpipi.cpp" project/
  cmake --install "$build" --prefix "$work/prefix" >/dev/null
  # A second translation unit with every header: nothing may be defined twice.
  (cd prefix/include && find amp -name '*.hpp' | sort | sed 's/.*/#include <&>/') >project/every_header.cpp
  options=(-DCMAKE_PREFIX_PATH="$work/prefix")
else
  cp "$source/tests/vector_widths/probe.cpp" project/
  git init --quiet --initial-branch=main amp
  cp -r "$source"/{CMakeLists.txt,cmake,include,src} amp/
  git -C amp add .
  git -C amp -c user.name=test -c user.email=test@example.invalid commit --quiet --no-gpg-sign --message=amp
  # Unoptimised, and wider vectors than Ceres was built for: no inline function of the two may clash.
  options=(-DAMP_GIT_URL="file://$work/amp" -DCMAKE_CXX_FLAGS=-march=native)
fi

cmake -S project -B out -G Ninja "${options[@]}" >/dev/null
cmake --build out
if [[ $way == fetched ]]; then
  out/model >/dev/null
  exit
fi
out/model generate 300 --out data.csv
out/model generate 2000 --flat --out mc.csv
out/model fit --data data.csv --mc mc.csv --starts 2 --float Kst892.mass | grep Converged
