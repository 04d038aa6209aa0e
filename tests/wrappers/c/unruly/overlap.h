/* Shared by the stand-ins of this folder: notices calls that overlap, and should not. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int overlaps, calls;
static int writers, readers;

#define ADD(counter, step) __atomic_add_fetch(&(counter), step, __ATOMIC_SEQ_CST)

/* The sleep lets another thread in, on any number of cores. */
static inline int changes_state(void) {
    if (ADD(writers, 1) > 1 || ADD(readers, 0)) ADD(overlaps, 1);
    usleep(300);
    return ADD(writers, -1), ADD(calls, 1), 0;
}

static inline int reads_state(void) {
    ADD(readers, 1);
    if (ADD(writers, 0)) ADD(overlaps, 1);
    usleep(300);
    return ADD(readers, -1), ADD(calls, 1), 0;
}
