cmake_minimum_required(VERSION 3.18)
project(ttsprep VERSION 0.4.0 DESCRIPTION "Verified training data for FastPitch-style TTS models" LANGUAGES C)

option(TTSPREP_TESTS "Build the tests (needs cmocka and a C++ compiler)" OFF)
option(TTSPREP_BENCH "Build the benchmark programs" OFF)
option(TTSPREP_STATIC_ARCHIVE "Link libarchive statically, as `make wheel` does" OFF)
option(TTSPREP_WERROR "Treat warnings as errors" OFF)
set(TTSPREP_CUDA AUTO CACHE STRING "Build the CUDA module: AUTO (if nvcc is found), ON or OFF")
set(TTSPREP_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/Compile.cmake)
include(cmake/InstallHints.cmake)
include(cmake/Dependencies.cmake)

# Lowest layer first. A layer may use only those before it, which scripts/check-layers holds it to.
set(layers base dsp audio tensor hydra text labels aligner compute config store corpus quality trainers commands api cli)
add_subdirectory(cuda)
foreach(layer ${layers})
  add_subdirectory(src/${layer})
endforeach()

include(cmake/Install.cmake)

if(TTSPREP_TESTS)
  enable_language(CXX)
  enable_testing()
  add_subdirectory(tests)
endif()

if(TTSPREP_BENCH)
  add_subdirectory(bench)
endif()
