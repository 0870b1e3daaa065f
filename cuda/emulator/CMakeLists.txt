# The host emulator, and the CUDA module's own sources built on it as libttsprep_cuda_emulated.so. Added by the tests.
# The benchmark's stand-in card has a runtime of its own in place of ttsprep_emulator.

add_library(ttsprep_fibers STATIC fiber.cpp scheduler.cpp)
target_include_directories(ttsprep_fibers PUBLIC ${PROJECT_SOURCE_DIR}/cuda)
target_compile_definitions(ttsprep_fibers PUBLIC TP_CUDA_EMULATED)
target_link_libraries(ttsprep_fibers PUBLIC ttsprep_options Threads::Threads)
# Functions here pause for good, which would fill ThreadSanitizer's record of calls.
set_source_files_properties(fiber.cpp scheduler.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)

add_library(ttsprep_emulator STATIC allocations.cpp cuda_host.cpp)
target_link_libraries(ttsprep_emulator PUBLIC ttsprep_fibers)

add_library(ttsprep_cuda_on_host OBJECT ${TTSPREP_CUDA_SOURCES})
set_source_files_properties(${TTSPREP_CUDA_SOURCES} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS "-xc++;-ffp-contract=off")
target_link_libraries(ttsprep_cuda_on_host PUBLIC ttsprep_fibers)

add_library(ttsprep_cuda_emulated MODULE)
target_link_libraries(ttsprep_cuda_emulated PRIVATE ttsprep_cuda_on_host ttsprep_emulator)
target_link_options(ttsprep_cuda_emulated PRIVATE "-Wl,--version-script=${PROJECT_SOURCE_DIR}/cuda/exports.map")
set_target_properties(ttsprep_cuda_emulated PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_target_properties(ttsprep_fibers ttsprep_emulator ttsprep_cuda_on_host PROPERTIES CXX_VISIBILITY_PRESET hidden)
