/* A driver with one stream, which reports the release of its header. */
#include <cuda.h>

int version_calls, destroyed;

CUresult cuDriverGetVersion(int *version) {
    version_calls++;
    *version = CUDA_VERSION;
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned int flags) {
    *stream = (CUstream)&destroyed;
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
    return stream == (CUstream)&destroyed ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuStreamDestroy(CUstream stream) {
    destroyed++;
    return CUDA_SUCCESS;
}
