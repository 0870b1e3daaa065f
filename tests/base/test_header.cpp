// Links only if the header gives its functions C linkage.
#include <ttsprep/ttsprep.h>

extern "C" const char *version_from_cpp(void) {
    return ttsprep_version();
}
