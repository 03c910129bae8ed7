#!/usr/bin/env bash
# run.sh PROGRAMS FOLDER: writes the results that pinned_results_test.cpp compares with those in expected/.
set -euo pipefail
programs=$(realpath "$1")
mkdir -p "$2"
cd "$2"

for example in amptools_tutorial d0_to_k1enu d0_to_kmunu d0_to_kpipipi d0_to_kspipi dp_to_kpienu ds_to_kkpi \
  ds_to_kkpipipi ds_to_kpipi ds_to_omegapieta ds_to_pipipi tutorial; do
  "$programs/$example" describe --out "given_$example.json"
done
for example in dp_to_kpienu ds_to_kkpi ds_to_kpipi; do
  "$programs/$example" fractions --out "given_$example.json"
done
"$programs/strong_phases" phases --out given_strong_phases.json
"$programs/double_tag" --out given_double_tag.json

"$programs/ds_to_kpipi" generate 3000 --purity 0.9 --flat-background --out data.npy
"$programs/ds_to_kpipi" generate 4e4 --flat --out mc.npy
samples=(--data data.npy --mc mc.npy --purity 0.9 --flat-background)
"$programs/ds_to_kpipi" analyse "${samples[@]}" --toys 0 --asymmetric --out analyse.json --report analyse.html
"$programs/ds_to_kpipi" scan Kst892.mass "${samples[@]}" --points 5 --out scan.json
"$programs/ds_to_kpipi" toys 10 --events 2000 --out toys.json

"$programs/simulate_peaks"
"$programs/single_tag" systematics --data tag_data.csv --out single_tag.json
"$programs/omega_pi_eta_yield" significance --data omega_data.csv --out omega_pi_eta_yield.json
"$programs/KS_KS_pi_pi0_yield" analyse --data ksks_data.csv --toys 10 --out ksks.json --report ksks.html
"$programs/KS_KS_pi_pi0_yield" limit signal --data ksks_data.csv --systematic 0.07 --out limit.json
"$programs/cleo_global_fit" generate --out cleo.csv
"$programs/cleo_global_fit" fit --data cleo-single_tags.csv --data cleo-double_tags.csv --out cleo_global_fit.json
"$programs/d0_to_klnu_rates" generate --out rates.csv
"$programs/d0_to_klnu_rates" fit --data rates.csv --out d0_to_klnu_rates.json
cp analyse-files/histograms.json analyse_histograms.json
cp ksks-files/histograms.json ksks_histograms.json
