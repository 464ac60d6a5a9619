// Vector code that is chosen at run time, so that the build stays portable.
#pragma once

#include <cstddef>  // Defines __GLIBC__.
#include <type_traits>

// Marks a function to be compiled for each of these instruction sets. It must not throw.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define F2S_VECTORISED __attribute__((target_clones("avx512f", "fma", "default")))
#else
#define F2S_VECTORISED
#endif

namespace f2s {

template <int N>
using LaneCount = std::integral_constant<int, N>;

#ifdef __x86_64__
template <class Work>
[[gnu::target("avx512f"), gnu::flatten]] void with_16_lanes(Work& work) {
  work(LaneCount<16>());
}
template <class Work>
[[gnu::target("avx2,fma"), gnu::flatten]] void with_8_lanes(Work& work) {
  work(LaneCount<8>());
}
#endif

// L numbers at any address. Clang assumes that a bare vector behind a reference is aligned.
template <int L, class T>
struct __attribute__((packed, may_alias)) Unaligned {
  typedef T Lanes __attribute__((vector_size(4 * L)));
  Lanes value;
};

// Calls work(lanes), compiled for the processor's widest registers, which hold `lanes` floats.
// Code must use vectors of that size: wider ones go through memory, and are several times slower.
template <class Work>
void with_widest_registers(Work work) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return with_16_lanes(work);
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return with_8_lanes(work);
#endif
  work(LaneCount<4>());
}

}  // namespace f2s
