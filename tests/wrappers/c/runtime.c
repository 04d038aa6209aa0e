/* The runtime, for the cases of src/values.rs and src/lifetimes.rs. */
#include <cuda_runtime_api.h>

int status, destroyed;

cudaError_t cudaStreamCreate(cudaStream_t *stream) { return *stream = (cudaStream_t)&status, cudaSuccess; }
cudaError_t cudaStreamQuery(cudaStream_t stream) { return status; }
cudaError_t cudaStreamDestroy(cudaStream_t stream) { return destroyed++, cudaSuccess; }
const char *cudaGetErrorName(cudaError_t error) { return "named"; }
