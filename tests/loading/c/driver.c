/* A driver that records which symbol was reached. Built against CUDA 12.8, whose header declares
   three versions of cuCtxCreate. */
#include <cuda.h>
#include <stdio.h>
#include <unistd.h>

int loads, initialisations, unloaded;
const char *reached = "";

#define RECORD { reached = __func__; return unloaded ? CUDA_ERROR_DEINITIALIZED : CUDA_SUCCESS; }

__attribute__((constructor)) static void on_load(void) {
    loads++;
#ifdef FORBIDDEN
    fputs("a file that must not be loaded was loaded\n", stderr);
    _exit(1);
#endif
#ifdef SLOW
    usleep(20000); /* Lets other threads arrive while the load is under way. */
#endif
}

__attribute__((destructor)) static void on_unload(void) { unloaded = 1; }

#ifdef UNRESOLVED
CUresult defined_nowhere(void);
CUresult cuCtxSynchronize(void) { return defined_nowhere(); }
#endif

CUresult cuInit(unsigned flags) { initialisations++; RECORD }
CUresult cuDriverGetVersion(int *version) { *version = CUDA_VERSION; return CUDA_SUCCESS; }
CUresult cuDeviceGetCount(int *count) { *count = 3; return unloaded ? CUDA_ERROR_DEINITIALIZED : CUDA_SUCCESS; }
CUresult cuDeviceGet(CUdevice *device, int ordinal) { *device = ordinal + 100; return unloaded ? CUDA_ERROR_DEINITIALIZED : CUDA_SUCCESS; }

CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device) RECORD
CUresult cuCtxCreate_v3(CUcontext *context, CUexecAffinityParam *parameters, int count, unsigned flags, CUdevice device) RECORD
#ifndef WITHOUT_V4
CUresult cuCtxCreate_v4(CUcontext *context, CUctxCreateParams *parameters, unsigned flags, CUdevice device) RECORD
#endif
#undef cuCtxCreate
CUresult cuCtxCreate(CUcontext *context, unsigned flags, CUdevice device) RECORD

__typeof__(cuStreamSynchronize) cuStreamSynchronize_ptsz;
__typeof__(cuMemcpyHtoD) cuMemcpyHtoD_v2_ptds;
__typeof__(cuMemcpyHtoDAsync) cuMemcpyHtoDAsync_v2_ptsz;
CUresult cuStreamSynchronize(CUstream stream) RECORD
CUresult cuStreamSynchronize_ptsz(CUstream stream) RECORD
CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, size_t size) RECORD
CUresult cuMemcpyHtoD_v2_ptds(CUdeviceptr to, const void *from, size_t size) RECORD
CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t size, CUstream stream) RECORD
CUresult cuMemcpyHtoDAsync_v2_ptsz(CUdeviceptr to, const void *from, size_t size, CUstream stream) RECORD
