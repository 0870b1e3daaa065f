/* Preloaded into the ttsprep command, this counts its calls to the C library and strikes one of them. It is built
 * without sanitizers and passes calls on to the next library, so that theirs still see them. */
#undef _FORTIFY_SOURCE
#include "shim.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    CREATES = CALL_IS_IO | CALL_TAKES_SPACE | CALL_NEEDS_WRITE_ACCESS,
    ALTERS = CALL_IS_IO | CALL_NEEDS_WRITE_ACCESS
};

static struct { long kinds, target, blow, error_number; } plan;
static atomic_long n_calls;
static _Thread_local bool is_starting_thread __attribute__((tls_model("initial-exec")));

static void say(const char *format, ...) {
    char line[512];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    syscall(SYS_write, STDERR_FILENO, line, strlen(line));
}

__attribute__((constructor)) static void read_plan(void) {
    char *text = getenv(SHIM_VARIABLE);
    long *fields[] = {&plan.kinds, &plan.target, &plan.blow, &plan.error_number};
    for (size_t i = 0; text && i < sizeof fields / sizeof *fields; i++) *fields[i] = strtol(text, &text, 10);
}

__attribute__((destructor)) static void tell_count(void) {
    plan.kinds = 0;
    say(SHIM_COUNTED "%ld\n", atomic_load(&n_calls));
}

typedef enum { SPARED, STRUCK, STRUCK_AGAIN } fate;

static fate count_call(int kinds, const char *name, const char *path, const void *caller) {
    if (!(kinds & plan.kinds) || is_starting_thread) return SPARED;
    long number = atomic_fetch_add(&n_calls, 1) + 1;
    if (plan.target == 0 || number < plan.target) return SPARED;
    if (number > plan.target) return plan.blow == BLOW_FAIL_LASTINGLY ? STRUCK_AGAIN : SPARED;
    Dl_info library = {0};
    const char *file = dladdr(caller, &library) && library.dli_fname ? library.dli_fname : "";
    say(SHIM_STRUCK "%s(%s) in %s\n", name, path, strrchr(file, '/') ? strrchr(file, '/') + 1 : file);
    return STRUCK;
}

/* Whether the call is to fail. */
static bool strike(void) {
    if (plan.blow == BLOW_FAIL_ONCE || plan.blow == BLOW_FAIL_LASTINGLY) {
        errno = (int)plan.error_number;
        return true;
    }
    raise(plan.blow == BLOW_KILL ? SIGKILL : plan.blow == BLOW_PAUSE ? SIGSTOP : SIGINT);
    if (plan.blow != BLOW_INTERRUPT_AND_HANG) return false;
    for (;;) pause();
}

#define FATE(kinds, path) count_call(kinds, __func__, path, __builtin_return_address(0))
#define FAILS(kinds, path) (FATE(kinds, path) != SPARED && strike())

/* Before glibc 2.34 dlsym calls calloc, and copes when that fails. */
static void *find_next(void *_Atomic *known, const char *name) {
    static _Thread_local bool is_looking __attribute__((tls_model("initial-exec")));
    if (*known || is_looking) return *known;
    is_looking = true;
    *known = dlsym(RTLD_NEXT, name);
    is_looking = false;
    return *known;
}

/* Declares `next`, the function that this one stands in for. */
#define FIND_NEXT(name)                                                                                                \
    static void *_Atomic known;                                                                                        \
    void *address = find_next(&known, #name);                                                                          \
    __typeof__(name) *next;                                                                                            \
    memcpy(&next, &address, sizeof next)

#define STAND_IN(type, name, parameters, arguments, kinds, path, failure)                                              \
    type name parameters {                                                                                             \
        FIND_NEXT(name);                                                                                               \
        return !next || FAILS(kinds, path) ? (failure) : next arguments;                                               \
    }

typedef int dirent_filter(const struct dirent64 *);
typedef int dirent_order(const struct dirent64 **, const struct dirent64 **);

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
/* AddressSanitizer calls this as each thread starts, and aborts if the allocation within it fails. */
int pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes) {
    is_starting_thread = true;
    FIND_NEXT(pthread_getattr_np);
    int result = next ? next(thread, attributes) : ENOSYS;
    is_starting_thread = false;
    return result;
}

/* clang-format off */
STAND_IN(void *, malloc, (size_t size), (size), CALL_ALLOCATES, "", NULL)
STAND_IN(void *, calloc, (size_t count, size_t size), (count, size), CALL_ALLOCATES, "", NULL)
STAND_IN(void *, realloc, (void *old, size_t size), (old, size), CALL_ALLOCATES, "", NULL)
STAND_IN(void *, memalign, (size_t unit, size_t size), (unit, size), CALL_ALLOCATES, "", NULL)
STAND_IN(void *, aligned_alloc, (size_t unit, size_t size), (unit, size), CALL_ALLOCATES, "", NULL)
STAND_IN(int, posix_memalign, (void **out, size_t unit, size_t size), (out, unit, size), CALL_ALLOCATES, "", ENOMEM)
STAND_IN(int, pthread_create, (pthread_t *thread, const pthread_attr_t *how, void *(*start)(void *), void *argument),
         (thread, how, start, argument), CALL_ALLOCATES, "", EAGAIN)

STAND_IN(ssize_t, read, (int fd, void *into, size_t size), (fd, into, size), CALL_IS_IO, "", -1)
STAND_IN(ssize_t, pread64, (int fd, void *into, size_t size, off64_t at), (fd, into, size, at),
         CALL_IS_IO | CALL_READS_AUDIO, "", -1)
STAND_IN(int, stat64, (const char *path, struct stat64 *info), (path, info), CALL_IS_IO, path, -1)
STAND_IN(int, lstat64, (const char *path, struct stat64 *info), (path, info), CALL_IS_IO, path, -1)
STAND_IN(int, fstat64, (int fd, struct stat64 *info), (fd, info), CALL_IS_IO, "", -1)
STAND_IN(char *, realpath, (const char *path, char *real), (path, real), CALL_IS_IO, path, NULL)
STAND_IN(DIR *, opendir, (const char *path), (path), CALL_IS_IO, path, NULL)
STAND_IN(struct dirent64 *, readdir64, (DIR *listing), (listing), CALL_IS_IO, "", NULL)
STAND_IN(int, scandir64, (const char *path, struct dirent64 ***names, dirent_filter *filter, dirent_order *order),
         (path, names, filter, order), CALL_IS_IO, path, -1)
STAND_IN(int, flock, (int fd, int kind), (fd, kind), CALL_IS_IO | CALL_LOCKS, "", -1)
STAND_IN(int, futimens, (int fd, const struct timespec times[2]), (fd, times), CALL_IS_IO, "", -1)
STAND_IN(int, fsync, (int fd), (fd), CALL_IS_IO | CALL_TAKES_SPACE, "", -1)
STAND_IN(int, syncfs, (int fd), (fd), CALL_IS_IO, "", -1)
STAND_IN(int, chdir, (const char *path), (path), CALL_IS_IO, path, -1)
STAND_IN(int, mkdir, (const char *path, mode_t mode), (path, mode), CREATES, path, -1)
STAND_IN(int, symlink, (const char *target, const char *path), (target, path), CREATES | CALL_LINKS, path, -1)
STAND_IN(int, rename, (const char *from, const char *to), (from, to), CREATES, to, -1)
STAND_IN(int, unlink, (const char *path), (path), ALTERS, path, -1)
STAND_IN(int, unlinkat, (int folder, const char *name, int flags), (folder, name, flags), ALTERS, name, -1)
STAND_IN(int, rmdir, (const char *path), (path), ALTERS, path, -1)
/* clang-format on */

int open64(const char *path, int flags, ...) {
    FIND_NEXT(open64);
    va_list args;
    va_start(args, flags);
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(args, mode_t) : 0;
    va_end(args);
    int kinds = flags & O_CREAT ? CREATES : (flags & O_ACCMODE) != O_RDONLY ? ALTERS : CALL_IS_IO;
    return FAILS(kinds, path) ? -1 : next(path, flags, mode);
}

/* The stream's reads cannot be reached from here, so a second call is counted, which leaves it unreadable. */
FILE *fopen64(const char *path, const char *mode) {
    FIND_NEXT(fopen64);
    FILE *file = FAILS(CALL_IS_IO, path) ? NULL : next(path, mode);
    if (!file || !FAILS(CALL_IS_IO, path)) return file;
    int unreadable = (int)syscall(SYS_openat, AT_FDCWD, "/dev/null", O_WRONLY);
    if (unreadable < 0 || dup2(unreadable, fileno(file)) < 0) abort();
    return file;
}

ssize_t write(int fd, const void *bytes, size_t size) {
    FIND_NEXT(write);
    fate outcome = fd == STDERR_FILENO ? SPARED : FATE(CALL_IS_IO | CALL_TAKES_SPACE, "");
    if (outcome == SPARED) return next(fd, bytes, size);
    ssize_t written = outcome == STRUCK ? next(fd, bytes, size / 2) : 0;
    return strike() ? -1 : written;
}

/* The half ends inside the second piece. */
ssize_t writev(int fd, const struct iovec *pieces, int count) {
    FIND_NEXT(writev);
    fate outcome = fd == STDERR_FILENO || count < 2 ? SPARED : FATE(CALL_IS_IO | CALL_TAKES_SPACE, "");
    if (outcome == SPARED) return next(fd, pieces, count);
    struct iovec half[] = {pieces[0], {pieces[1].iov_base, pieces[1].iov_len / 2}};
    ssize_t written = outcome == STRUCK ? next(fd, half, 2) : 0;
    return strike() ? -1 : written;
}

int posix_fadvise64(int fd, off64_t at, off64_t size, int advice) {
    FIND_NEXT(posix_fadvise64);
    char link[32], path[256] = "", request[320];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    if (readlink(link, path, sizeof path - 1) < 0) abort();
    int kinds = CALL_IS_IO | (advice == POSIX_FADV_WILLNEED ? CALL_PREFETCHES : 0);
    snprintf(request, sizeof request, "%s, %lld, %lld", path, (long long)at, (long long)size);
    return FAILS(kinds, request) ? errno : next(fd, at, size, advice);
}

/* As on Linux, the descriptor is gone even if this fails. */
int close(int fd) {
    FIND_NEXT(close);
    int result = next(fd);
    return FAILS(CALL_IS_IO, "") ? -1 : result;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
