ttsprep_layer(base
  SOURCES
    archive.c
    buffer.c
    error.c
    file.c
    file_write.c
    findings.c
    hash.c
    hash_bulk.c
    json.c
    locate.c
    names.c
    path.c
    pool.c
    program.c
    spill.c
    strings.c
    temporary.c
    text_file.c
    utf8.c
    words.c
  LINKS PkgConfig::ARCHIVE PkgConfig::CJSON PkgConfig::UTF8PROC PkgConfig::XXHASH Threads::Threads m)
target_compile_definitions(ttsprep_base PUBLIC TP_VERSION="${PROJECT_VERSION}")

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  foreach(level avx2 avx512f)
    add_library(ttsprep_hash_${level} OBJECT hash_bulk.c)
    target_link_libraries(ttsprep_hash_${level} PRIVATE ttsprep_options PkgConfig::XXHASH)
    target_compile_options(ttsprep_hash_${level} PRIVATE -m${level} -DTP_BULK_HASH=tp_bulk_hash_${level})
    target_sources(ttsprep_base PRIVATE $<TARGET_OBJECTS:ttsprep_hash_${level}>)
  endforeach()
  target_compile_definitions(ttsprep_base PRIVATE TP_HAVE_AVX2)
endif()
