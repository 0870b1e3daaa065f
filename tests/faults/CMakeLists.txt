# Not linked to ttsprep_options: it must be built without sanitizers, and names the 64-bit calls itself.
add_library(ttsprep_fault_shim MODULE shim.c)
target_compile_definitions(ttsprep_fault_shim PRIVATE _GNU_SOURCE)
target_compile_options(ttsprep_fault_shim PRIVATE -Wall -Wextra -fno-builtin $<$<BOOL:${TTSPREP_WERROR}>:-Werror>)
target_link_libraries(ttsprep_fault_shim PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(ttsprep_fault_shim PROPERTIES C_VISIBILITY_PRESET default)

add_library(ttsprep_test_trial STATIC tree.c trial.c)
target_compile_definitions(ttsprep_test_trial PRIVATE SHIM_PATH="$<TARGET_FILE:ttsprep_fault_shim>")
target_link_libraries(ttsprep_test_trial PUBLIC ttsprep_test_corpus)
add_dependencies(ttsprep_test_trial ttsprep_fault_shim)

foreach(subject bystanders file_systems properties read_ahead settings signals sweep threads)
  ttsprep_test(faults_${subject} LINKS ttsprep_test_trial)
endforeach()
