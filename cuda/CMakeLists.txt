# libttsprep_cuda.so, in the top build folder. nvcc runs through custom commands and not as a CMake language, so that a
# broken toolkit cannot stop configuration, and so that compile_commands.json lists these sources only for the emulated
# build (emulator/), which clang-tidy can read.

set(sources
  context.cpp
  feature_batch.cpp
  feature_part.cpp
  feature_plan.cpp
  fft_plan.cpp
  mel.cu
  module.cpp
  prior.cu
  runtime.cpp
  sample_pack.cpp
  verify_kernels.cu
  verify_pack.cpp
  viterbi.cu
  yin.cu)
set(architectures 75 80 86 89 90) # machine code for each, and PTX of the last for later GPUs
set(newer_architectures 100 120) # the same where nvcc knows them, as it does from 12.8

list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set(TTSPREP_CUDA_SOURCES ${sources} PARENT_SCOPE)
set(module ${PROJECT_BINARY_DIR}/libttsprep_cuda.so)

string(TOUPPER "${TTSPREP_CUDA}" wanted)
if(NOT wanted MATCHES "^(AUTO|ON|OFF)$")
  message(FATAL_ERROR "TTSPREP_CUDA is '${TTSPREP_CUDA}'; use AUTO, ON or OFF")
endif()

list(GET architectures -1 newest)
set(nvcc_flags -std=c++17 -O2 -Xcompiler=-fPIC,-fvisibility=hidden,-fno-exceptions)
if(NOT CMAKE_CUDA_HOST_COMPILER)
  set(CMAKE_CUDA_HOST_COMPILER "$ENV{CUDAHOSTCXX}")
endif()
if(CMAKE_CUDA_HOST_COMPILER)
  list(APPEND nvcc_flags -ccbin ${CMAKE_CUDA_HOST_COMPILER})
endif()

# Sets `problem` to the reason why the module cannot be built, or to "". Only success is remembered between runs.
function(ttsprep_probe_nvcc problem)
  set(${problem} "" PARENT_SCOPE)
  find_program(TTSPREP_NVCC NAMES $ENV{CUDACXX} nvcc
    HINTS ${CUDAToolkit_ROOT} ENV CUDA_PATH ENV CUDA_HOME PATHS /usr/local/cuda /opt/cuda PATH_SUFFIXES bin
    DOC "The CUDA compiler")
  set(command ${TTSPREP_NVCC} ${nvcc_flags} -arch=sm_${newest} -shared -cudart static
    ${CMAKE_CURRENT_SOURCE_DIR}/probe.cu -o ${CMAKE_CURRENT_BINARY_DIR}/probe.so)
  if(NOT TTSPREP_NVCC)
    set(${problem} "nvcc was not found; install CUDA Toolkit 11.8 or later, or set TTSPREP_NVCC" PARENT_SCOPE)
  elseif(NOT "${command}" STREQUAL "${TTSPREP_NVCC_PROBED}" OR NOT EXISTS "${TTSPREP_NVCC}")
    execute_process(COMMAND ${command} RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
    if(status EQUAL 0)
      set(TTSPREP_NVCC_PROBED "${command}" CACHE INTERNAL "The probe that last succeeded")
    else()
      set(${problem} "${TTSPREP_NVCC} cannot build a test kernel; it needs CUDA 11.8 or later and a host compiler \
that it supports (set CMAKE_CUDA_HOST_COMPILER). It ended with: ${status}\n${output}" PARENT_SCOPE)
    endif()
  endif()
endfunction()

set(problem "TTSPREP_CUDA is OFF")
if(NOT wanted STREQUAL "OFF")
  ttsprep_probe_nvcc(problem)
endif()
if(NOT problem STREQUAL "")
  if(wanted STREQUAL "ON")
    message(FATAL_ERROR "TTSPREP_CUDA is ON, but ${problem}")
  endif()
  message(STATUS "Building without CUDA: ${problem}")
  file(REMOVE ${module}) # one left by an earlier configuration would still be loaded
  return()
endif()

execute_process(COMMAND ${TTSPREP_NVCC} --list-gpu-code OUTPUT_VARIABLE known ERROR_QUIET)
foreach(architecture IN LISTS newer_architectures)
  if(known MATCHES "sm_${architecture}[\r\n]")
    list(APPEND architectures ${architecture})
    set(newest ${architecture})
  endif()
endforeach()
list(JOIN architectures ", sm_" listed)
message(STATUS "Building the CUDA module for sm_${listed} with ${TTSPREP_NVCC}")

# Kernels say where they fuse a multiply and an add, so that every GPU, and the emulator, rounds alike.
set(compile_flags -fmad=false -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src -Xcompiler=-Wall,-Wextra
  -Xptxas=--warn-on-spills,--warn-on-local-memory-usage)
if(TTSPREP_WERROR) # a spill, or any other use of local memory, then fails the build
  list(APPEND compile_flags -Werror=all-warnings)
endif()
set(code_flags -gencode=arch=compute_${newest},code=compute_${newest})
foreach(architecture IN LISTS architectures)
  list(APPEND code_flags -gencode=arch=compute_${architecture},code=sm_${architecture})
endforeach()

file(GLOB headers *.h)
list(APPEND headers ${PROJECT_SOURCE_DIR}/include/ttsprep/error.h ${PROJECT_SOURCE_DIR}/src/base/error.h
  ${PROJECT_SOURCE_DIR}/src/dsp/pyin_model.h ${PROJECT_SOURCE_DIR}/src/compute/cuda_features.h
  ${PROJECT_SOURCE_DIR}/src/compute/cuda_module.h ${PROJECT_SOURCE_DIR}/src/compute/invariant.h
  ${PROJECT_SOURCE_DIR}/src/compute/kind.h ${PROJECT_SOURCE_DIR}/src/tensor/dtype.h)

set(objects)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME)
  if(name MATCHES "\\.cu$")
    set(source_flags ${code_flags} -lineinfo)
  else()
    set(source_flags -arch=sm_${newest})
  endif()
  add_custom_command(OUTPUT ${name}.o
    COMMAND ${TTSPREP_NVCC} ${nvcc_flags} ${compile_flags} ${source_flags} -c ${source} -o ${name}.o
    DEPENDS ${source} ${headers} COMMENT "Building CUDA object cuda/${name}.o" VERBATIM)
  list(APPEND objects ${name}.o)
endforeach()

# nvcc splits linker options at spaces and commas, so the export list is named by a path that has neither.
configure_file(exports.map exports.map COPYONLY)
add_custom_command(OUTPUT ${module}
  COMMAND ${TTSPREP_NVCC} ${nvcc_flags} -arch=sm_${newest} -shared -cudart static --no-device-link
    -Xlinker=--version-script=exports.map,--no-undefined ${objects} -ldl -o ${module}
  DEPENDS ${objects} exports.map COMMENT "Linking CUDA module libttsprep_cuda.so" VERBATIM)
add_custom_target(ttsprep_cuda ALL DEPENDS ${module})
set_target_properties(ttsprep_cuda PROPERTIES TTSPREP_COMPILE_COMMAND "${TTSPREP_NVCC};${nvcc_flags};${compile_flags}")
