/* cuFile, for the cases of src/values.rs, src/arrays.rs and src/lifetimes.rs. */
#include <cufile.h>
#include <errno.h>
#include <stdlib.h>

/* The two halves of the next status, and the result and `errno` of the next read. */
int status, driver_status, result, read_errno;
int destroyed;

#define STATUS ((CUfileError_t){status, driver_status})

CUfileError_t cuFileDriverOpen(void) { return STATUS; }

CUfileError_t cuFileHandleRegister(CUfileHandle_t *file, CUfileDescr_t *description) {
    if (description->type != CU_FILE_HANDLE_TYPE_OPAQUE_FD || description->handle.fd != 3 || description->fs_ops) abort();
    *file = status ? &status : malloc(1);
    return STATUS;
}

void cuFileHandleDeregister(CUfileHandle_t file) { destroyed++, free(file); }

ssize_t cuFileRead(CUfileHandle_t file, void *base, size_t size, off_t offset, off_t base_offset) {
    errno = read_errno;
    return result;
}

static size_t *pending_size;
static ssize_t *pending_result;

CUfileError_t cuFileReadAsync(CUfileHandle_t file, void *base, size_t *size, off_t *offset, off_t *base_offset,
                              ssize_t *bytes_read, CUstream stream) {
    pending_size = size, pending_result = bytes_read;
    return STATUS;
}

/* What the stream does later. */
void run_stream(void) { *pending_result = *pending_size; }

CUfileError_t cuFileBatchIOSetUp(CUfileBatchHandle_t *batch, unsigned count) {
    *batch = calloc(count, sizeof(CUfileIOParams_t));
    return STATUS;
}

void cuFileBatchIODestroy(CUfileBatchHandle_t batch) { destroyed++, free(batch); }

CUfileError_t cuFileBatchIOSubmit(CUfileBatchHandle_t batch, unsigned count, CUfileIOParams_t *params, unsigned flags) {
    for (unsigned index = 0; index < count; index++) ((CUfileIOParams_t *)batch)[index] = params[index];
    return STATUS;
}

/* The last of four has failed, and the second came up short. */
CUfileError_t cuFileBatchIOGetStatus(CUfileBatchHandle_t batch, unsigned least, unsigned *count,
                                     CUfileIOEvents_t *events, struct timespec *timeout) {
    CUfileIOParams_t *params = batch;
    events[0] = (CUfileIOEvents_t){params[3].cookie, CUFILE_FAILED, 0};
    events[1] = (CUfileIOEvents_t){params[1].cookie, CUFILE_COMPLETE, params[1].u.batch.size / 2};
    *count = 2;
    return STATUS;
}

CUfileError_t cuFileGetStatsL1(CUfileStatsLevel1_t *stats) { return stats->read_bytes = 7, STATUS; }
