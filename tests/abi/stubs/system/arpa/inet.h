/* cuFile relies on what this header brings in. */
#include <stdint.h>
#include <sys/socket.h>
