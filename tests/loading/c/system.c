/* Preloaded, this shows a program the `root` folder of its working directory in place of /usr and
   of the ldconfig cache. The system loader's own search does not come through here. */
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))

static const char *moved(const char *path) {
    static __thread char folder[PATH_MAX], buffer[2 * PATH_MAX];
    if (!path || (strncmp(path, "/usr/", 5) && strcmp(path, "/etc/ld.so.cache"))) return path;
    snprintf(buffer, sizeof buffer, "%s/root%s", getcwd(folder, sizeof folder), path);
    return buffer;
}

void *dlopen(const char *path, int flags) { return REAL(dlopen)(moved(path), flags); }
DIR *opendir(const char *path) { return REAL(opendir)(moved(path)); }
char *realpath(const char *path, char *real) { return REAL(realpath)(moved(path), real); }
int stat64(const char *path, struct stat64 *status) { return REAL(stat64)(moved(path), status); }

int statx(int folder, const char *path, int flags, unsigned mask, struct statx *status) {
    return REAL(statx)(folder, moved(path), flags, mask, status);
}

int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return REAL(open64)(moved(path), flags, mode);
}
