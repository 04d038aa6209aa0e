// Preloaded into the command, this stands between it and each call that changes a file system.
//
// KILL_AT=N    kills the process just before the Nth such call.
// MOUNT=NAME   refuses a rename into or out of a folder of that name, as if it were a mount.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static void step(void) {
    static atomic_int steps;
    const char *last = getenv("KILL_AT");
    if (last && ++steps == atoi(last)) raise(SIGKILL);
}

int open64(const char *path, int flags, ...) {
    mode_t mode = 0;
    if (flags & O_CREAT) {
        va_list rest;
        va_start(rest, flags);
        mode = va_arg(rest, mode_t);
        va_end(rest);
        step();
    }
    return REAL(open64)(path, flags, mode);
}

ssize_t write(int file, const void *bytes, size_t count) {
    if (file > STDERR_FILENO) step();
    return REAL(write)(file, bytes, count);
}

int rename(const char *from, const char *to) {
    const char *mount = getenv("MOUNT");
    if (mount && !strstr(from, mount) != !strstr(to, mount)) {
        errno = EXDEV;
        return -1;
    }
    step();
    return REAL(rename)(from, to);
}

int mkdir(const char *path, mode_t mode) { return step(), REAL(mkdir)(path, mode); }
int rmdir(const char *path) { return step(), REAL(rmdir)(path); }
int unlink(const char *path) { return step(), REAL(unlink)(path); }
int unlinkat(int at, const char *path, int flags) { return step(), REAL(unlinkat)(at, path, flags); }
