# System libraries. scripts/install-deps lists the packages that provide them.

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(SNDFILE REQUIRED IMPORTED_TARGET sndfile)
pkg_check_modules(FLAC REQUIRED IMPORTED_TARGET flac)
pkg_check_modules(MPG123 REQUIRED IMPORTED_TARGET libmpg123)
pkg_check_modules(SAMPLERATE REQUIRED IMPORTED_TARGET samplerate)
pkg_check_modules(SOXR REQUIRED IMPORTED_TARGET soxr)
pkg_check_modules(EBUR128 REQUIRED IMPORTED_TARGET libebur128)
pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3f)
pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)
pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(ICU REQUIRED IMPORTED_TARGET icu-i18n icu-uc)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(DEFLATE REQUIRED IMPORTED_TARGET libdeflate) # for its CRC-32, which unlike zlib's is vectorised
pkg_check_modules(ARCHIVE REQUIRED IMPORTED_TARGET libarchive)
if(TTSPREP_STATIC_ARCHIVE)
  # The shared library would bring libxml2 and others into a wheel, and on Debian 12 it needs glibc 2.36. The tar
  # reader and the gzip filter need only zlib. With --no-undefined, a call that needs more fails here and not at import.
  find_library(TTSPREP_ARCHIVE_LIBRARY libarchive.a HINTS ${ARCHIVE_LIBDIR} REQUIRED)
  set_target_properties(PkgConfig::ARCHIVE PROPERTIES
    INTERFACE_LINK_LIBRARIES "${TTSPREP_ARCHIVE_LIBRARY};z"
    INTERFACE_LINK_OPTIONS "LINKER:--exclude-libs=libarchive.a;LINKER:--no-undefined")
endif()
if(TTSPREP_TESTS)
  pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
endif()
