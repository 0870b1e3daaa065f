ttsprep_test(prose LINKS ttsprep_labels)
foreach(subject align clips sources)
  ttsprep_test(segment_${subject} SOURCES toy_reading.c LINKS ttsprep_test_toy)
endforeach()
