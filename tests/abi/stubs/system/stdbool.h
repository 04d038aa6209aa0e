/* C99's names for truth. */
#pragma once
#define bool _Bool
#define true 1
#define false 0
