// Vector code that is chosen at run time, so that the build stays portable.
#pragma once

#include <cstddef>  // Defines __GLIBC__.

// Marks a function to be compiled for each of these instruction sets. It must not throw.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define F2S_VECTORISED __attribute__((target_clones("avx512f", "fma", "default")))
#else
#define F2S_VECTORISED
#endif
