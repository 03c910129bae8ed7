#!/usr/bin/env bash
# The whole analysis of BESIII, JHEP 08 (2022) 196, section 4, on simulated samples of its sizes and purities: the fit,
# Tables 5 to 8, 600 toys and the report.
#
#   examples/ds_to_kpipi_analysis.sh build/examples/ds_to_kpipi FOLDER
set -euo pipefail
model=$(realpath "$1")
mkdir -p "$2"
cd "$2"

# The detector: an efficiency that falls with m(π+π−), and the veto of K_S → π+π−.
echo '{"axes": [{"variable": "m23", "edges": [0.2, 0.6, 0.9, 1.2, 1.5]}], "values": [0.55, 0.53, 0.5, 0.44]}' >efficiency.json
detector=(--efficiency efficiency.json --veto m23=0.4676:0.5276)

# The background is flat, but for a share with the signal's resonances. Each sample's shape is estimated from it.
"$model" generate 2400 --purity 0.3 --flat-background "${detector[@]}" --out background.csv

samples=()
for group in 1:772:0.957 2:444:0.952 3:140:0.926; do
  IFS=: read -r k events purity <<<"$group"
  background=(--purity "$purity" --background-sample background.csv)
  "$model" generate "$events" "${background[@]}" "${detector[@]}" --seed "1$k" --out "data_$k.csv"
  "$model" generate $((100 * events)) --flat "${detector[@]}" --seed "2$k" --out "mc_$k.csv"
  samples+=(--data "data_$k.csv" --mc "mc_$k.csv" "${background[@]}")
done

"$model" analyse "${samples[@]}" --out analysis.json --report report.html
