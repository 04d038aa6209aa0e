/* The EGL types that the interop headers use. */
#pragma once
typedef int EGLint;
