# amp's dependencies from conda-forge, for a machine where you have no root:
#   micromamba create --file environment.yml && micromamba activate amp
# Add root_base to read ROOT files, libparquet for Parquet, and ocl-icd and clhpp for a GPU.
# On a cluster, leave openmpi out and use the site's own MPI.
name: amp
channels:
  - conda-forge
dependencies:
  - gxx
  - cmake
  - ninja
  - ccache
  - git
  - libboost-devel
  - eigen
  - ceres-solver * cpu*
  - fmt
  - xsimd
  - nlohmann_json
  - cli11
  - xxhash
  - zlib
  - minizip
  - muparser
  - catch2
  - openmpi
