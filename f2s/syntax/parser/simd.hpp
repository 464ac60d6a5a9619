// Vector arithmetic for the parser's inner loops, with the instruction set chosen at run time.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <new>
#include <vector>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "f2s/native/vectorise.hpp"

// Only what is marked so is sure to be compiled into each version of vector code.
#define F2S_INLINE inline __attribute__((always_inline))

namespace f2s::syntax {

template <class T>
struct CacheAligned {
  using value_type = T;
  CacheAligned() = default;
  template <class U>
  CacheAligned(const CacheAligned<U>&) {}
  T* allocate(size_t n) { return static_cast<T*>(::operator new(n * sizeof(T), std::align_val_t(64))); }
  void deallocate(T* memory, size_t) { ::operator delete(memory, std::align_val_t(64)); }
  bool operator==(const CacheAligned&) const { return true; }
  bool operator!=(const CacheAligned&) const { return false; }
};
using Floats = std::vector<float, CacheAligned<float>>;

// Makes a reused buffer large enough, without clearing it.
template <class Buffer>
void grow(Buffer& buffer, size_t size) {
  if (buffer.size() < size) buffer.resize(size);
}

// N floats, at any address.
template <int N>
struct Register {
  typedef float Type __attribute__((vector_size(4 * N), aligned(4), may_alias));
};

template <int N>
F2S_INLINE float sum_lanes(const typename Register<N>::Type& value) {
  if constexpr (N == 4) {
    return (value[0] + value[2]) + (value[1] + value[3]);
  } else {
    const auto* halves = reinterpret_cast<const typename Register<N / 2>::Type*>(&value);
    return sum_lanes<N / 2>(halves[0] + halves[1]);
  }
}

// W floats in registers of L, where both are powers of two from 4 up. at() views memory as one.
template <int W, int L>
struct __attribute__((may_alias)) Vector {
  static constexpr int kSize = W, kLanes = std::min(W, L), kParts = W / kLanes;
  typename Register<kLanes>::Type parts[kParts];

  F2S_INLINE static Vector& at(float* memory) { return *reinterpret_cast<Vector*>(memory); }
  F2S_INLINE static const Vector& at(const float* memory) { return *reinterpret_cast<const Vector*>(memory); }

  F2S_INLINE void set(float scale, const Vector& other) {
    for (int i = 0; i < kParts; ++i) parts[i] = scale * other.parts[i];
  }
  F2S_INLINE void add(float scale, const Vector& other) {
    for (int i = 0; i < kParts; ++i) parts[i] += scale * other.parts[i];
  }
  F2S_INLINE float dot(const Vector& other) const {
    typename Register<kLanes>::Type total = parts[0] * other.parts[0];
    for (int i = 1; i < kParts; ++i) total += parts[i] * other.parts[i];
    return sum_lanes<kLanes>(total);
  }
  F2S_INLINE float sum() const {
    typename Register<kLanes>::Type total = parts[0];
    for (int i = 1; i < kParts; ++i) total += parts[i];
    return sum_lanes<kLanes>(total);
  }
};

// Probabilities are kept as a float near 1 and an exponent of two, so that none underflows.
constexpr int kZeroExponent = -1000000;  // The exponent of a probability of zero.
constexpr float kTiny = 1e-30f;          // A float below this counts as zero.

F2S_INLINE float power_of_two(int exponent) {
  const int32_t bits = std::min(std::max(exponent + 127, 0), 254) << 23;
  float value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

F2S_INLINE int exponent_of(float value) {
  int32_t bits;
  std::memcpy(&bits, &value, sizeof bits);
  return (bits >> 23) - 127;
}

// While one lives, this thread rounds subnormal floats to zero. They are very slow on some processors.
class FlushSubnormals {
#ifdef __x86_64__
 public:
  FlushSubnormals() { _mm_setcsr(saved_ | 0x8040); }
  ~FlushSubnormals() { _mm_setcsr(saved_); }

 private:
  const unsigned saved_ = _mm_getcsr();
#endif
};

}  // namespace f2s::syntax
