# What `cmake --install`, the Debian package and the wheel hold. Installed files find each other by relative paths, so
# the prefix may be chosen at install time, and moved afterwards.

if(SKBUILD)
  set(CMAKE_INSTALL_BINDIR bin) # python/ttsprep looks in these
  set(CMAKE_INSTALL_LIBDIR lib)
endif()
include(GNUInstallDirs)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET ttsprep_cli APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
install(TARGETS ttsprep_cli)
if(TARGET ttsprep_cuda) # src/compute/cuda_module.c looks here, starting from the library
  install(FILES ${PROJECT_BINARY_DIR}/libttsprep_cuda.so DESTINATION ${CMAKE_INSTALL_LIBDIR}/ttsprep)
endif()

if(SKBUILD)
  # A wheel holds no links, so the library is one file, libttsprep.so.
  set_property(TARGET ttsprep PROPERTY VERSION)
  set_property(TARGET ttsprep PROPERTY SOVERSION)
  # A conda environment's libraries are in no folder that the loader searches.
  set_property(TARGET ttsprep PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ttsprep)
  install(PROGRAMS examples/slurm/ttsprep-slurm DESTINATION ${SKBUILD_SCRIPTS_DIR})
  install(FILES ttsprep.mk DESTINATION ${SKBUILD_DATA_DIR}/include)
  return()
endif()

install(TARGETS ttsprep EXPORT ttsprep INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ttsprep TYPE INCLUDE)
install(FILES ttsprep.mk TYPE INCLUDE) # GNU make looks in /usr/include and /usr/local/include by itself
install(PROGRAMS examples/slurm/ttsprep-slurm TYPE BIN)
install(FILES man/ttsprep.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(DIRECTORY configs examples DESTINATION ${CMAKE_INSTALL_DATADIR}/ttsprep
  PATTERN slurm EXCLUDE PATTERN output EXCLUDE) # the one is in bin, and the other is what examples/make builds
install(DIRECTORY docs/ TYPE DOC)
install(FILES CHANGELOG.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/ttsprep)
install(EXPORT ttsprep NAMESPACE ttsprep:: FILE ttsprepConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(ttsprepConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/ttsprepConfigVersion.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/ttsprep.pc.in ttsprep.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/ttsprep.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The ttsprep maintainers")
set(CPACK_PACKAGE_DESCRIPTION "Turns recordings and transcripts into audio, features, tokens and durations for
training, and checks that every length agrees. Holds the command, the C library and its headers.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION sound)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON) # the dependencies are read from the binaries
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON) # which also runs ldconfig at installation
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
