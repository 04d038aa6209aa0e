/* Stands in for a C library, so that clang can read the headers for any target. */
#pragma once
typedef __SIZE_TYPE__ size_t;
#define NULL ((void *)0)
