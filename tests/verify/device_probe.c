/* Opens CUDA as `--device cuda` does, and prints the device or the reason why there is none. */
#include "compute/invariant.h"

#include <stdio.h>

int main(void) {
    tp_device *device;
    tp_error err;
    if (tp_device_open(TP_DEVICE_CUDA, &device, &err) != TP_OK) {
        puts(err.message);
        return (int)err.status;
    }
    printf("%s: %s\n", tp_device_kind(device), tp_device_detail(device));
    tp_device_close(device);
    return 0;
}
