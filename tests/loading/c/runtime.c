/* A runtime that reports the release whose header it was built against. */
#include <cuda_runtime_api.h>

const char *reached = "";

cudaError_t cudaRuntimeGetVersion(int *version) { *version = CUDART_VERSION; return cudaSuccess; }

__typeof__(cudaStreamSynchronize) cudaStreamSynchronize_ptsz;
cudaError_t cudaStreamSynchronize(cudaStream_t stream) { reached = __func__; return cudaSuccess; }
cudaError_t cudaStreamSynchronize_ptsz(cudaStream_t stream) { reached = __func__; return cudaSuccess; }
