/* What the tests and the preloaded shim say to each other. */
#ifndef TP_TESTS_FAULTS_SHIM_H
#define TP_TESTS_FAULTS_SHIM_H

/* Its value is four numbers: the kinds of call to count, which of them to strike (from 1; 0 only counts), the blow,
 * and the errno. */
#define SHIM_VARIABLE "TTSPREP_TEST_FAULT"

/* Lines on stderr start with these. After the first come the call and the library that made it; after the second, the
 * number of calls that were counted. */
#define SHIM_STRUCK "shim struck: "
#define SHIM_COUNTED "shim counted: "

enum {
    CALL_ALLOCATES = 1, /* memory or a thread */
    CALL_IS_IO = 2,
    CALL_TAKES_SPACE = 4,
    CALL_NEEDS_WRITE_ACCESS = 8,
    CALL_READS_AUDIO = 16,
    CALL_PREFETCHES = 32,
    CALL_LOCKS = 64,
    CALL_LINKS = 128,
};

/* A write that is struck is first carried out by half. */
typedef enum {
    BLOW_FAIL_ONCE,
    BLOW_FAIL_LASTINGLY,
    BLOW_KILL,
    BLOW_PAUSE,              /* SIGSTOP */
    BLOW_INTERRUPT,          /* SIGINT */
    BLOW_INTERRUPT_AND_HANG, /* SIGINT, and the call never returns */
} shim_blow;

#endif
