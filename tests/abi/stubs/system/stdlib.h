/* What the headers take from the standard library. */
#pragma once
#include <stddef.h>
int abs(int);
