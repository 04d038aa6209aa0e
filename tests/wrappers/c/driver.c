/* The driver, for the cases of src/values.rs, src/arrays.rs and src/lifetimes.rs. */
#include <cuda.h>
#include <stdlib.h>
#include <string.h>

/* What the next calls return. */
int status;
int destroyed, recorded, calls;

/* A failure leaves something that must not be destroyed. */
#define CREATE(out) *(out) = status ? (void *)&calls : calloc(1, 1); return status
#define DESTROY(name, type) CUresult name(type it) { destroyed++; free(it); return status; }

CUresult cuInit(unsigned int flags) { return status; }
CUresult cuDeviceGetCount(int *count) { return *count = 2, status; }

CUresult cuEventCreate(CUevent *event, unsigned int flags) { CREATE(event); }
CUresult cuStreamCreate(CUstream *stream, unsigned int flags) { CREATE(stream); }
CUresult cuGraphCreate(CUgraph *graph, unsigned int flags) { CREATE(graph); }
CUresult cuGraphInstantiateWithFlags(CUgraphExec *exec, CUgraph graph, unsigned long long flags) { CREATE(exec); }
CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *props) { CREATE(pool); }
CUresult cuLinkCreate(unsigned int count, CUjit_option *options, void **values, CUlinkState *state) { CREATE(state); }
CUresult cuLibraryLoadData(CUlibrary *library, const void *code, CUjit_option *jit, void **jit_values,
                           unsigned int jit_count, CUlibraryOption *options, void **values, unsigned int count) {
    CREATE(library);
}

DESTROY(cuEventDestroy, CUevent)
DESTROY(cuStreamDestroy, CUstream)
DESTROY(cuGraphDestroy, CUgraph)
DESTROY(cuGraphExecDestroy, CUgraphExec)
DESTROY(cuMemPoolDestroy, CUmemoryPool)
DESTROY(cuLinkDestroy, CUlinkState)
DESTROY(cuLibraryUnload, CUlibrary)
DESTROY(cuModuleUnload, CUmodule)

CUresult cuEventRecord(CUevent event, CUstream stream) { return recorded++, status; }
CUresult cuEventQuery(CUevent event) { return status; }
CUresult cuDeviceGetDefaultMemPool(CUmemoryPool *pool, CUdevice device) { return *pool = (void *)&calls, status; }
CUresult cuCtxGetCurrent(CUcontext *context) { return *context = NULL, status; }

CUresult cuIpcGetEventHandle(CUipcEventHandle *handle, CUevent event) {
    for (int index = 0; index < CU_IPC_HANDLE_SIZE; index++) handle->reserved[index] = 200 + index;
    return status;
}

CUresult cuIpcOpenEventHandle(CUevent *event, CUipcEventHandle handle) {
    if (handle.reserved[0] != (char)200 || handle.reserved[63] != 7) return CUDA_ERROR_INVALID_VALUE;
    CREATE(event);
}

/* Outputs go into the slots themselves, whether or not the call succeeds. */
CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned int count, CUjit_option *options, void **values) {
    calls++;
    for (unsigned int index = 0; index < count; index++) {
        float milliseconds = 2.5f;
        if (options[index] == CU_JIT_WALL_TIME) memcpy(&values[index], &milliseconds, sizeof milliseconds);
        if (options[index] == CU_JIT_INFO_LOG_BUFFER) strcpy(values[index], image);
        if (options[index] == CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES) values[index] = (void *)strlen(image);
    }
    CREATE(module);
}

CUresult cuGraphAddEmptyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count) {
    *node = (CUgraphNode)(16 + count);
    return !count == !after ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGraphAddDependencies(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                                const CUgraphEdgeData *data, size_t count) {
    return calls++, CUDA_SUCCESS;
}

CUresult cuGraphMemAllocNodeGetParams(CUgraphNode node, CUDA_MEM_ALLOC_NODE_PARAMS *params) {
    static const CUmemAccessDesc access[2] = {{{CU_MEM_LOCATION_TYPE_DEVICE, 3}}, {{CU_MEM_LOCATION_TYPE_DEVICE, 4}}};
    params->accessDescs = access;
    params->accessDescCount = 2;
    return CUDA_SUCCESS;
}

CUresult cuStreamGetCaptureInfo(CUstream stream, CUstreamCaptureStatus *capture, cuuint64_t *id, CUgraph *graph,
                                const CUgraphNode **nodes, const CUgraphEdgeData **data, size_t *count) {
    static const CUgraphNode last[1] = {(CUgraphNode)16};
    *capture = CU_STREAM_CAPTURE_STATUS_ACTIVE;
    *nodes = last;
    *count = 1;
    return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char **name) { return *name = error ? NULL : "fine", CUDA_SUCCESS; }
CUresult cuDeviceGetName(char *name, int length, CUdevice device) { return calls++, CUDA_SUCCESS; }
