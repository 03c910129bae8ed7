#!/usr/bin/env bash
# run_all.sh PROGRAMS FOLDER [TOYS]: simulates the samples of the yield examples, and analyses each with a report.
# PROGRAMS is the folder of the built examples.
set -euo pipefail
programs=$(realpath "$1") toys=${3:-600}
mkdir -p "$2"
cd "$2"

analyse() {
  local example=$1
  shift
  "$programs/$example" analyse "$@" --toys "$toys" --out "$example.json" --report "$example.html"
}

"$programs/simulate_peaks"
analyse single_tag --data tag_data.csv
analyse omega_pi_eta_yield --data omega_data.csv
analyse KS_KS_pi_pi0_yield --data ksks_data.csv
"$programs/cleo_global_fit" generate --out cleo.csv
analyse cleo_global_fit --data cleo-single_tags.csv --data cleo-double_tags.csv
"$programs/double_tag" --out double_tag.json --report double_tag.html
