ttsprep_layer(hydra
  SOURCES
    groups.c
    override.c
    value.c
    yaml_config.c
    yaml_interpolate.c
    yaml_parse.c
    yaml_reader.c
    yaml_scalar.c
    yaml_tree.c
    yaml_write.c
  LINKS ttsprep_base PkgConfig::YAML)
