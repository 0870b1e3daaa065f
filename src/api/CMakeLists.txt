# The public library. It exports only what include/ttsprep declares.
add_library(ttsprep SHARED
  api.c
  call.c
  manifest.c
  nemo.c
  report.c
  segment.c
  signal.c
  text.c
)
target_link_libraries(ttsprep PRIVATE ttsprep_commands)
target_include_directories(ttsprep PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(ttsprep PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(TARGET ttsprep_cuda)
  add_dependencies(ttsprep ttsprep_cuda) # loaded at run time, never linked
endif()
