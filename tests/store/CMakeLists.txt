ttsprep_test(ledger LINKS ttsprep_store)
