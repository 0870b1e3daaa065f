# The presets are compiled in, so the command finds them from any folder.
file(GLOB preset_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/*.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${preset_files})
set(presets "")
foreach(path ${preset_files})
  get_filename_component(name ${path} NAME_WLE)
  file(READ ${path} json)
  string(REGEX REPLACE "([\"\\\\])" "\\\\\\1" json "${json}")
  string(REGEX REPLACE "[\r\n] *" "" json "${json}")
  string(APPEND presets "{\"${name}\", \"${json}\"},\n")
endforeach()
file(CONFIGURE OUTPUT presets.inc CONTENT "@presets@" @ONLY)

ttsprep_layer(config
  SOURCES
    advice.c
    config_file.c
    phonemizer_setup.c
    settings.c
    specs.c
    tokenizer_choice.c
    tokenizer_setup.c
  LINKS ttsprep_compute ttsprep_hydra ttsprep_text)
target_include_directories(ttsprep_config PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
