ttsprep_test(ledger LINKS ttsprep_store)
ttsprep_test(seal LINKS ttsprep_store)
