/* A libcuda for linked.c to link against, and for callgrind to count calls into. */
#include <cuda.h>

CUresult cuDeviceGetCount(int *count) {
    *count = 1;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context) { return CUDA_ERROR_STUB_LIBRARY; }
CUresult cuEventRecord(CUevent event, CUstream stream) { return CUDA_ERROR_STUB_LIBRARY; }
CUresult cuLaunchKernel(CUfunction kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **arguments, void **extra) {
    return CUDA_ERROR_STUB_LIBRARY;
}
