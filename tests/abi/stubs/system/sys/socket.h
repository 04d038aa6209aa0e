/* The types of 64-bit Linux that cuFile uses. The system's compiler confirms them. */
#pragma once
typedef long ssize_t;
typedef long off_t;
typedef long loff_t;
struct sockaddr;
struct timespec {
    long tv_sec;
    long tv_nsec;
};
