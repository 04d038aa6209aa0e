/* An NVML that takes only the versions of structs that its header has as the newest. */
#include <nvml.h>
#include <stdio.h>

int version, driver_major, version_calls;

nvmlReturn_t nvmlSystemGetCudaDriverVersion(int *out) {
    version_calls++;
    *out = version;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlSystemGetDriverVersion(char *text, unsigned int length) {
    snprintf(text, length, "%d.127.05", driver_major);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex(unsigned int index, nvmlDevice_t *device) {
    *device = (nvmlDevice_t)&version;
    return index == 0 ? NVML_SUCCESS : NVML_ERROR_INVALID_ARGUMENT;
}

nvmlReturn_t nvmlDeviceGetGpuFabricInfoV(nvmlDevice_t device, nvmlGpuFabricInfoV_t *info) {
    if (info->version != nvmlGpuFabricInfo_v2) return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
    info->cliqueId = 5;
    return NVML_SUCCESS;
}
