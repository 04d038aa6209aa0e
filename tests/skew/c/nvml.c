/* NVML's fields, numbered by whichever header this is compiled against. */
#include <nvml.h>
#include <stdio.h>

/* The CUDA version and the driver's to report, with 0 for a failure; and the status of field calls. */
int version, driver_major, driver_minor, status;
int version_calls, driver_calls, field_calls, cleared;

nvmlReturn_t nvmlSystemGetCudaDriverVersion(int *out) {
    version_calls++;
    *out = version;
    return version ? NVML_SUCCESS : NVML_ERROR_UNKNOWN;
}

nvmlReturn_t nvmlSystemGetDriverVersion(char *text, unsigned int length) {
    driver_calls++;
    snprintf(text, length, "%d.%d.06", driver_major, driver_minor);
    return driver_major ? NVML_SUCCESS : NVML_ERROR_UNINITIALIZED;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex(unsigned int index, nvmlDevice_t *device) {
    *device = (nvmlDevice_t)&version;
    return NVML_SUCCESS;
}

/* Each metric has a value of its own, whatever its number. */
static int metric(unsigned int id) {
    switch (id) {
    case NVML_FI_DEV_ECC_CURRENT: return 1;
    case NVML_FI_DEV_IS_MIG_MODE_INDEPENDENT_MIG_QUERY_CAPABLE: return 2;
#ifdef NVML_FI_PWR_SMOOTHING_ENABLED
    case NVML_FI_PWR_SMOOTHING_ENABLED: return 3;
    case NVML_FI_PWR_SMOOTHING_ADMIN_OVERRIDE_RAMP_DOWN_HYST_VAL: return 4;
#endif
#ifdef NVML_FI_DEV_CLOCKS_EVENT_REASON_SW_THERM_SLOWDOWN
    case NVML_FI_DEV_CLOCKS_EVENT_REASON_SW_THERM_SLOWDOWN: return 5;
#endif
    default: return id < NVML_FI_MAX ? 99 : 0;
    }
}

nvmlReturn_t nvmlDeviceGetFieldValues(nvmlDevice_t device, int count, nvmlFieldValue_t *values) {
    field_calls++;
    for (nvmlFieldValue_t *each = values; each < values + count; each++) {
        each->valueType = NVML_VALUE_TYPE_UNSIGNED_INT;
        each->value.uiVal = metric(each->fieldId);
        each->nvmlReturn = each->value.uiVal ? NVML_SUCCESS : NVML_ERROR_NOT_SUPPORTED;
    }
    return status;
}

nvmlReturn_t nvmlDeviceClearFieldValues(nvmlDevice_t device, int count, nvmlFieldValue_t *values) {
    cleared = metric(values[0].fieldId);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetVgpuSchedulerState(nvmlDevice_t device, nvmlVgpuSchedulerGetState_t *state) {
    state->arrMode = NVML_VGPU_SCHEDULER_ARR_DISABLE;
    return NVML_SUCCESS;
}
