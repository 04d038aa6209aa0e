/* NVML's process lists and vGPU scheduler, as whichever header this is compiled against has them. */
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <nvml.h>
#include <stdio.h>
#include <string.h>

_Static_assert(sizeof(nvmlProcessInfo_t) == ENTRY_BYTES, "this is not the header that the test means");

int processes;

nvmlReturn_t nvmlSystemGetCudaDriverVersion(int *version) {
    *version = 12020;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlSystemGetDriverVersion(char *text, unsigned int length) {
    snprintf(text, length, "%s", DRIVER);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned int index, nvmlDevice_t *device) {
    *device = (nvmlDevice_t)&processes;
    return NVML_SUCCESS;
}

/* Each kind of list has its own range of PIDs. Every byte of an entry is written. */
#define LIST(name, Entry, first_pid) \
    nvmlReturn_t name(nvmlDevice_t device, unsigned int *count, Entry *entries) { \
        unsigned int room = *count; \
        *count = processes; \
        if (room < *count) return NVML_ERROR_INSUFFICIENT_SIZE; \
        for (int i = 0; i < processes; i++) { \
            memset(&entries[i], 0, sizeof(Entry)); \
            entries[i].pid = first_pid + i; \
            entries[i].usedGpuMemory = (1ull << 32) + i; \
            FILL_INSTANCES \
        } \
        return NVML_SUCCESS; \
    }

#define FILL_INSTANCES entries[i].gpuInstanceId = 7; entries[i].computeInstanceId = 9;
#ifndef WITHOUT_V2
LIST(nvmlDeviceGetComputeRunningProcesses_v2, nvmlProcessInfo_v2_t, 1000)
LIST(nvmlDeviceGetGraphicsRunningProcesses_v2, nvmlProcessInfo_v2_t, 2000)
LIST(nvmlDeviceGetMPSComputeRunningProcesses_v2, nvmlProcessInfo_v2_t, 3000)
#endif
#ifndef WITHOUT_V3
LIST(nvmlDeviceGetComputeRunningProcesses_v3, nvmlProcessInfo_t, 1000)
LIST(nvmlDeviceGetGraphicsRunningProcesses_v3, nvmlProcessInfo_t, 2000)
LIST(nvmlDeviceGetMPSComputeRunningProcesses_v3, nvmlProcessInfo_t, 3000)
#endif

#undef FILL_INSTANCES
#define FILL_INSTANCES
LIST(nvmlDeviceGetComputeRunningProcesses, nvmlProcessInfo_v1_t, 4000)

/* It is on, which the flag says with 1 and the mode with 2. */
nvmlReturn_t nvmlDeviceGetVgpuSchedulerState(nvmlDevice_t device, nvmlVgpuSchedulerGetState_t *state) {
#ifdef NVML_VGPU_SCHEDULER_ARR_ENABLE
    state->arrMode = NVML_VGPU_SCHEDULER_ARR_ENABLE;
#else
    state->isEnabledARR = 1;
#endif
    return NVML_SUCCESS;
}
