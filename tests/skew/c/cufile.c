/* cuFile's statistics, laid out by whichever header this is compiled against. */
#include <cufile.h>
#include <string.h>

/* What to report, with 0 for a failure; and how far level 1 has grown since that header. */
int version, growth;
int version_calls, stats_calls;

static const CUfileError_t success = {CU_FILE_SUCCESS, CUDA_SUCCESS};

CUfileError_t cuFileGetVersion(int *out) {
    version_calls++;
    *out = version;
    return version ? success : (CUfileError_t){CU_FILE_INTERNAL_ERROR, CUDA_SUCCESS};
}

#ifndef NO_STATISTICS
CUfileError_t cuFileGetStatsL1(CUfileStatsLevel1_t *stats) {
    stats_calls++;
    memset(stats, 0x11, sizeof *stats + growth);
    stats->read_bytes = 1;
    stats->last_batch_write_bytes = 2;
    return success;
}

CUfileError_t cuFileGetStatsL2(CUfileStatsLevel2_t *stats) {
    memset(stats, 0x22, sizeof *stats);
    stats->read_size_kb_hist[0] = 3;
    stats->write_size_kb_hist[31] = 4;
    return cuFileGetStatsL1(&stats->basic);
}

CUfileError_t cuFileGetStatsL3(CUfileStatsLevel3_t *stats) {
    memset(stats, 0x33, sizeof *stats);
    stats->num_gpus = 5;
    return cuFileGetStatsL2(&stats->detailed);
}
#endif
