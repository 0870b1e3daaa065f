ttsprep_layer(store
  SOURCES
    facts.c
    files.c
    foreign.c
    inputs.c
    ledger.c
    lock.c
    outputs.c
    ownership.c
    scheme.c
    seal.c
    shards.c
    sources.c
    store.c
    sweep.c
  LINKS ttsprep_audio ttsprep_compute ttsprep_tensor)
