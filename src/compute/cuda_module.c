#include "compute/cuda_module.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MODULE_FILE "libttsprep_cuda.so"
#define QUOTED(name) #name
#define NAME_OF(macro) QUOTED(macro)
#define fail_no_device(err, ...) tp_fail(err, TP_ERR_SYSTEM, "no_device", __VA_ARGS__)

/* CUDA's libraries start threads and register exit handlers, so their code must never be unmapped. */
enum { LOAD_FLAGS = RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE };

static const char *const search_folders[] = {".", "../lib/ttsprep", "ttsprep"};

/* The folder of the binary or shared library that holds this code. */
static bool own_folder(char folder[PATH_MAX]) {
    Dl_info info;
    struct link_map *map = NULL;
    /* For a program dli_fname is argv[0], which need not be a path; its link map has an empty name instead. */
    bool in_library = dladdr1(search_folders, &info, (void **)&map, RTLD_DL_LINKMAP) && map && *map->l_name;
    if (!realpath(in_library ? map->l_name : "/proc/self/exe", folder)) return false;
    *strrchr(folder, '/') = '\0';
    return true;
}

static bool find_module(char path[PATH_MAX]) {
    char folder[PATH_MAX];
    if (!own_folder(folder)) return false;
    for (size_t i = 0; i < TP_COUNT(search_folders); i++) {
        int length = snprintf(path, PATH_MAX, "%s/%s/" MODULE_FILE, folder, search_folders[i]);
        if (length < PATH_MAX && access(path, F_OK) == 0) return true;
    }
    return false;
}

static bool can_load_driver(int flags) {
    void *driver = dlopen("libcuda.so.1", LOAD_FLAGS | flags);
    if (driver) dlclose(driver);
    return driver != NULL;
}

static tp_status load(const char *path, const char *fix, const tp_cuda_module **module, tp_error *err) {
    void *handle = dlopen(path, LOAD_FLAGS);
    if (!handle) return fail_no_device(err, "cannot load the CUDA module: %s; %s", dlerror(), fix);
    void *symbol = dlsym(handle, NAME_OF(TP_CUDA_ENTRY));
    dlclose(handle);
    const tp_cuda_module *(*entry)(void);
    memcpy(&entry, &symbol, sizeof entry); /* ISO C has no cast from an object pointer to a function pointer */
    const tp_cuda_module *table = symbol ? entry() : NULL;
    if (!table || table->item_bytes != sizeof(tp_check_item) || table->result_bytes != sizeof(tp_check_result))
        return fail_no_device(err, "%s is not the CUDA module of this version of ttsprep; %s", path, fix);
    *module = table;
    return TP_OK;
}

bool tp_cuda_is_expected(void) {
    const char *named = secure_getenv("TTSPREP_CUDA_MODULE");
    return (named && *named) || access("/dev/nvidiactl", F_OK) == 0 || can_load_driver(RTLD_NOLOAD);
}

tp_status tp_cuda_module_load(const tp_cuda_module **module, tp_error *err) {
    const char *named = secure_getenv("TTSPREP_CUDA_MODULE");
    if (named && *named) return load(named, "correct or unset TTSPREP_CUDA_MODULE", module, err);

    char path[PATH_MAX];
    if (!find_module(path))
        return fail_no_device(err, "ttsprep was not built with CUDA (there is no " MODULE_FILE " beside it or in "
                                   "../lib/ttsprep); install the CUDA Toolkit and rebuild with -DTTSPREP_CUDA=ON, or "
                                   "use --device cpu");
    /* Asked first, so that a machine with no driver does not pay for loading the CUDA runtime. */
    if (!can_load_driver(0))
        return fail_no_device(err, "no NVIDIA driver is installed (libcuda.so.1 cannot be loaded); install one, or "
                                   "use --device cpu");
    const char *fix = "rebuild or reinstall ttsprep, or use --device cpu";
    TP_TRY(load(path, fix, module, err));
    if (strcmp((*module)->kind, "cuda") != 0)
        return fail_no_device(err, "%s is an emulator, which is used only when TTSPREP_CUDA_MODULE names it; %s", path,
                              fix);
    return TP_OK;
}
