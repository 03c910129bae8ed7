# shellcheck shell=bash
# Sourced by the other scripts: finds the checkout, installs missing packages, and configures a build.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

build_packages=(g++ cmake ninja-build ccache libboost-dev libeigen3-dev libceres-dev libfmt-dev libxsimd-dev
  nlohmann-json3-dev libcli11-dev libxxhash-dev zlib1g-dev libminizip-dev libmuparser-dev)
# shellcheck disable=SC2034
test_packages=(catch2 git libopenmpi-dev openmpi-bin qemu-user ocl-icd-opencl-dev opencl-clhpp-headers pocl-opencl-icd)

# need PACKAGE...: installs those that are missing on Debian and Ubuntu, and names them on other systems.
need() {
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. amp needs what they call: $*"
    return
  fi
  local package missing=() elevate=()
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing the missing packages: ${missing[*]}"
  ((EUID == 0)) || elevate=(sudo)
  if ! "${elevate[@]}" apt-get update -qq ||
    ! "${elevate[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "${missing[@]}" >/dev/null; then
    echo "They could not be installed. As root, run: apt-get install ${missing[*]}" >&2
    exit 1
  fi
}

# Prints the root-config on the path, or the one that install_root put into build/root.
find_root_config() { command -v root-config || command -v "$PWD/build/root/bin/root-config"; }

# ROOT is optional. Where it is missing and micromamba is at hand, conda-forge's is installed: 2.5 GB, unless AMP_WITH_ROOT=OFF.
install_root() {
  if [[ ${AMP_WITH_ROOT:-ON} == OFF ]] || find_root_config >/dev/null || ! command -v micromamba >/dev/null; then return; fi
  echo "Installing ROOT into build/root"
  micromamba create --quiet --yes --prefix "$PWD/build/root" --channel conda-forge 'root_base=6.38.*=cxx20*' >/dev/null
}

# So is Apache Arrow, for Parquet files: 0.3 GB, unless AMP_WITH_PARQUET=OFF.
install_arrow() {
  if [[ ${AMP_WITH_PARQUET:-ON} == OFF || -d build/arrow/include/parquet ]] || ! command -v micromamba >/dev/null; then return; fi
  echo "Installing Apache Arrow into build/arrow"
  micromamba create --quiet --yes --prefix "$PWD/build/arrow" --channel conda-forge libparquet >/dev/null
}

# configure FOLDER [CMAKE OPTION]...
configure() {
  local folder=$1 launcher root_config
  shift
  if root_config=$(find_root_config); then set -- -DAMP_ROOT_CONFIG="$root_config" "$@"; fi
  if [[ -d build/arrow ]]; then set -- -DAMP_ARROW_PREFIX="$PWD/build/arrow" "$@"; fi
  launcher=$(command -v ccache || true)
  cmake -S . -B "$folder" -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER_LAUNCHER="$launcher" "$@" >/dev/null
}

# One compiler takes up to 3 GB, so no more run at once than there are CPUs.
jobs=$(getconf _NPROCESSORS_ONLN)
command -v nproc >/dev/null && jobs=$(nproc)
