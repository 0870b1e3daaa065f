# The command is an ordinary client of the public library.
add_executable(ttsprep_cli
  arguments.c common.c deadline.c failure.c help.c main.c manifest.c nemo.c progress.c report.c segment.c
  source_arguments.c text.c)
target_link_libraries(ttsprep_cli PRIVATE ttsprep ttsprep_options)
set_target_properties(ttsprep_cli PROPERTIES OUTPUT_NAME ttsprep RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
