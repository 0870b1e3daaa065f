# A stand-in card that takes no time, and a copy of the command that will accept it. Neither is installed.

add_library(ttsprep_bench_card MODULE card.cpp)
target_link_libraries(ttsprep_bench_card PRIVATE ttsprep_cuda_on_host ttsprep_fibers)
target_link_options(ttsprep_bench_card PRIVATE
  "-Wl,--version-script=${PROJECT_SOURCE_DIR}/cuda/exports.map,--no-undefined")
set_target_properties(ttsprep_bench_card PROPERTIES
  CXX_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The linker takes trust.c's two functions, and so leaves out the library's.
add_executable(ttsprep_bench_trusting trust.c $<TARGET_OBJECTS:ttsprep_cli> $<TARGET_OBJECTS:ttsprep>)
target_link_libraries(ttsprep_bench_trusting PRIVATE ttsprep_commands)
add_dependencies(ttsprep_bench_trusting ttsprep_cli ttsprep_bench_card)
set_target_properties(ttsprep_bench_trusting PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
