ttsprep_layer(tensor
  SOURCES
    npy_read.c
    npy_scalars.c
    npy_write.c
    pickle.c
    pt_read.c
    pt_write.c
    tensor.c
    tensor_view.c
    zip.c
  LINKS ttsprep_base PkgConfig::DEFLATE)
