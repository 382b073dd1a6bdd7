// A vector of floats as wide as the processor's, in the compiler's portable notation.
#pragma once
#include <cstdint>
#include <cstring>
#include <initializer_list>

namespace evoke {

#if defined(__AVX512F__)
constexpr int kLanes = 16;
#elif defined(__AVX2__)
constexpr int kLanes = 8;
#else
constexpr int kLanes = 4;
#endif

typedef float Floats __attribute__((vector_size(4 * kLanes)));
typedef int32_t Ints __attribute__((vector_size(4 * kLanes)));

inline Floats load(const float* p) {
  Floats v;
  std::memcpy(&v, p, sizeof v);
  return v;
}

inline void store(float* p, Floats v) { std::memcpy(p, &v, sizeof v); }

// These two touch only the first n lanes, and load fills the rest with zeros.
inline Floats load(const float* p, int64_t n) {
  if (n >= kLanes) return load(p);
  Floats v{};
  if (n > 0) std::memcpy(&v, p, 4 * n);
  return v;
}

inline void store(float* p, Floats v, int64_t n) {
  if (n >= kLanes) return store(p, v);
  if (n > 0) std::memcpy(p, &v, 4 * n);
}

inline Floats all(float x) { return x - Floats{}; }

inline float total(Floats v) {
  float sum = 0;
  for (int l = 0; l < kLanes; l++) sum += v[l];
  return sum;
}

// exp_negative returns e^x for x <= 0, to about one part in ten million, and 0 below
// -60, which keeps its products clear of the slow subnormal numbers.
inline Floats exp_negative(Floats x) {
  const Ints tiny = x < -60.f;
  x = tiny ? Floats{} : x;
  const Ints power = __builtin_convertvector(x * 1.44269504f - .5f, Ints);
  const Floats n = __builtin_convertvector(power, Floats);
  const Floats r = x - n * .693359375f + n * 2.12194440e-4f;  // x - n ln 2, in two parts
  Floats series = all(1.f / 5040);
  for (float c : {1.f / 720, 1.f / 120, 1.f / 24, 1.f / 6, .5f, 1.f, 1.f}) series = series * r + c;
  return tiny ? Floats{} : series * (Floats)((power + 127) << 23);
}

}  // namespace evoke
