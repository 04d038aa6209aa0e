/* The baseline: the benchmarks' loops in C, linked against libcuda in the ordinary way. */
#include <cuda.h>
#include <stdint.h>

int linked_device_count(uint64_t turns) {
    int total = 0;
    while (turns--) {
        int count;
        if (cuDeviceGetCount(&count) != CUDA_SUCCESS) return -1;
        total += count;
    }
    return total;
}

/* `Handles` of src/bin/gpu-bench/driver.rs. */
struct handles { CUstream stream; CUevent event; CUfunction kernel; };

#define LOOP(name, call) \
    _Bool name(const struct handles *handles, uint64_t turns) { \
        struct handles h = *handles; \
        CUcontext context; \
        (void)h, (void)context; \
        while (turns--) if (call != CUDA_SUCCESS) return 0; \
        return 1; \
    }

/* Each loop is there twice. What separates the copies is noise, the luck of placement included. */
#define TWICE(name, call) LOOP(name, call) LOOP(name##_again, call)

TWICE(linked_current, cuCtxGetCurrent(&context))
TWICE(linked_record, cuEventRecord(h.event, h.stream))
TWICE(linked_launch, cuLaunchKernel(h.kernel, 1, 1, 1, 1, 1, 1, 0, h.stream, NULL, NULL))
