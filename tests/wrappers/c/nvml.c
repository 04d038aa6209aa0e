/* NVML, for the cases of src/values.rs, src/arrays.rs and src/lifetimes.rs. */
#include <nvml.h>
#include <stdlib.h>
#include <string.h>

/* What the next calls return, and how many events they claim. */
int status, events;
int freed, limit, calls;
static int device;

#define VERSIONED(request, expected) if ((request)->version != (expected)) return NVML_ERROR_ARGUMENT_VERSION_MISMATCH

nvmlReturn_t nvmlInit(void) { return status; }

nvmlReturn_t nvmlDeviceGetHandleByIndex(unsigned int index, nvmlDevice_t *out) {
    *out = (nvmlDevice_t)&device;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetComputeMode(nvmlDevice_t it, nvmlComputeMode_t *mode) {
    *mode = (nvmlComputeMode_t)9999;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t it, nvmlMemory_v2_t *memory) {
    VERSIONED(memory, nvmlMemory_v2);
    memory->total = 80;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetTemperatureV(nvmlDevice_t it, nvmlTemperature_t *reading) {
    VERSIONED(reading, nvmlTemperature_v1);
    reading->temperature = 40 + reading->sensorType;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceSetPowerManagementLimit_v2(nvmlDevice_t it, nvmlPowerValue_v2_t *value) {
    VERSIONED(value, nvmlPowerValue_v2);
    limit = value->powerValueMw;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t it, char *name, unsigned int length) {
    strcpy(name, "GPU \xff");
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetPciInfo(nvmlDevice_t it, nvmlPciInfo_t *pci) {
    strcpy(pci->busIdLegacy, "0:1");
    memset(pci->busId, 'x', sizeof pci->busId);
    return NVML_SUCCESS;
}

/* Field n has value type n, with all the bits of its member set and the others not. */
nvmlReturn_t nvmlDeviceGetFieldValues(nvmlDevice_t it, int count, nvmlFieldValue_t *values) {
    calls++;
    for (nvmlFieldValue_t *each = values; each < values + count; each++) {
        memset(&each->value, 0x55, sizeof each->value);
        switch (each->valueType = (nvmlValueType_t)each->fieldId) {
        case NVML_VALUE_TYPE_DOUBLE: each->value.dVal = 1.5; break;
        case NVML_VALUE_TYPE_UNSIGNED_INT: each->value.uiVal = -1; break;
        case NVML_VALUE_TYPE_UNSIGNED_LONG: each->value.ulVal = -1; break;
        case NVML_VALUE_TYPE_UNSIGNED_LONG_LONG: each->value.ullVal = -1; break;
        case NVML_VALUE_TYPE_SIGNED_LONG_LONG: each->value.sllVal = -1; break;
        case NVML_VALUE_TYPE_SIGNED_INT: each->value.siVal = -1; break;
        case NVML_VALUE_TYPE_UNSIGNED_SHORT: each->value.usVal = -1; break;
        default: break;
        }
    }
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlSystemEventSetCreate(nvmlSystemEventSetCreateRequest_t *request) {
    VERSIONED(request, nvmlSystemEventSetCreateRequest_v1);
    /* A failure leaves something that must not be freed. */
    request->set = status ? (void *)&device : malloc(1);
    return status;
}

nvmlReturn_t nvmlSystemEventSetFree(nvmlSystemEventSetFreeRequest_t *request) {
    VERSIONED(request, nvmlSystemEventSetFreeRequest_v1);
    freed++;
    free(request->set);
    return status;
}

nvmlReturn_t nvmlSystemRegisterEvents(nvmlSystemRegisterEventRequest_t *request) {
    VERSIONED(request, nvmlSystemRegisterEventRequest_v1);
    *(char *)request->set = 1;
    return request->eventTypes ? NVML_SUCCESS : NVML_ERROR_INVALID_ARGUMENT;
}

nvmlReturn_t nvmlSystemEventSetWait(nvmlSystemEventSetWaitRequest_t *request) {
    VERSIONED(request, nvmlSystemEventSetWaitRequest_v1);
    for (unsigned int index = 0; index < events && index < request->dataSize; index++)
        request->data[index] = (nvmlSystemEventData_v1_t){request->timeoutms, index + 1};
    request->numEvent = events;
    return status;
}

nvmlReturn_t nvmlEventSetCreate(nvmlEventSet_t *set) { return *set = malloc(1), NVML_SUCCESS; }
nvmlReturn_t nvmlEventSetFree(nvmlEventSet_t set) { return freed++, free(set), status; }

nvmlReturn_t nvmlEventSetWait(nvmlEventSet_t set, nvmlEventData_t *data, unsigned int timeout) {
    *data = (nvmlEventData_t){(nvmlDevice_t)&device, nvmlEventTypeXidCriticalError, 79};
    return status;
}

nvmlReturn_t nvmlGpmSampleAlloc(nvmlGpmSample_t *sample) { return *sample = malloc(1), NVML_SUCCESS; }
nvmlReturn_t nvmlGpmSampleFree(nvmlGpmSample_t sample) { return freed++, free(sample), status; }

nvmlReturn_t nvmlGpmMetricsGet(nvmlGpmMetricsGet_t *request) {
    VERSIONED(request, NVML_GPM_METRICS_GET_VERSION);
    calls++;
    for (unsigned int index = 0; index < request->numMetrics; index++)
        request->metrics[index].value = request->metrics[index].metricId * 10;
    return request->sample1 == request->sample2 ? NVML_ERROR_INVALID_ARGUMENT : NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses(nvmlDevice_t it, unsigned int *count, nvmlProcessInfo_t *infos) {
    infos[0].pid = 42;
    *count = 1;
    return NVML_SUCCESS;
}
