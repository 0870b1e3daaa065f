foreach(subject file hash names path pool spill words)
  ttsprep_test(${subject} LINKS ttsprep_base)
endforeach()

# The public header needs nothing but the include folder, in either language.
add_executable(test_header test_header.c test_header.cpp)
target_link_libraries(test_header PRIVATE ttsprep ttsprep_options PkgConfig::CMOCKA)
add_test(NAME header COMMAND test_header)
ttsprep_test(json)
ttsprep_test(text_file)
