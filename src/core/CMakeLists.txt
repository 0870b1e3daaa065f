ttsprep_layer(core
  SOURCES buffer.c error.c file.c grid.c hash.c hash_bulk.c locate.c names.c path.c pitch_sums.c pool.c strings.c
          temporary.c utf8.c words.c
  LINKS PkgConfig::UTF8PROC PkgConfig::XXHASH Threads::Threads m)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  foreach(level avx2 avx512f)
    add_library(ttsprep_hash_${level} OBJECT hash_bulk.c)
    target_link_libraries(ttsprep_hash_${level} PRIVATE ttsprep_options PkgConfig::XXHASH)
    target_compile_options(ttsprep_hash_${level} PRIVATE -m${level} -DTP_BULK_HASH=tp_bulk_hash_${level})
    target_sources(ttsprep_core PRIVATE $<TARGET_OBJECTS:ttsprep_hash_${level}>)
  endforeach()
  target_compile_definitions(ttsprep_core PRIVATE TP_HAVE_AVX2)
endif()
