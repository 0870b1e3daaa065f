add_library(ttsprep_test_sources STATIC fixture.c)
target_link_libraries(ttsprep_test_sources PUBLIC ttsprep_test_command)

ttsprep_test(sources LINKS ttsprep_test_sources)
foreach(subject forms outputs rows several split texts)
  ttsprep_test(sources_${subject} LINKS ttsprep_test_sources)
endforeach()
target_compile_definitions(test_sources_outputs PRIVATE SHIM_PATH="$<TARGET_FILE:ttsprep_fault_shim>")
add_dependencies(test_sources_outputs ttsprep_fault_shim)
