cmake_minimum_required(VERSION 3.22)
project(analysis LANGUAGES CXX)

set(AMP_CHECKOUT "" CACHE PATH "amp's source folder; leave it empty for an installed amp")
if(AMP_CHECKOUT)
  add_subdirectory(${AMP_CHECKOUT} amp)
elseif(NOT TARGET amp::amp)
  find_package(amp REQUIRED)
endif()

amp_add_model(model model.cpp)  # add MPI to run it under mpirun
