// A vector of floats as wide as the processor's, in the compiler's portable notation.
#pragma once
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <utility>

#if defined(__AVX512F__)
#include <immintrin.h>
#endif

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
#if defined(__AVX512F__)
  return _mm512_maskz_loadu_ps(n > 0 ? (1 << n) - 1 : 0, p);
#else
  Floats v{};
  if (n > 0) std::memcpy(&v, p, 4 * n);
  return v;
#endif
}

inline void store(float* p, Floats v, int64_t n) {
  if (n >= kLanes) return store(p, v);
#if defined(__AVX512F__)
  _mm512_mask_storeu_ps(p, n > 0 ? (1 << n) - 1 : 0, v);
#else
  if (n > 0) std::memcpy(p, &v, 4 * n);
#endif
}

inline Floats all(float x) { return x - Floats{}; }

#if defined(__AVX512F__)
inline Floats greater(Floats a, Floats b) { return _mm512_max_ps(a, b); }
inline Floats lesser(Floats a, Floats b) { return _mm512_min_ps(a, b); }
inline float highest(Floats v) { return _mm512_reduce_max_ps(v); }
inline float total(Floats v) { return _mm512_reduce_add_ps(v); }
#else
inline Floats greater(Floats a, Floats b) { return a > b ? a : b; }
inline Floats lesser(Floats a, Floats b) { return a < b ? a : b; }
inline float highest(Floats v) {
  float top = v[0];
  for (int l = 1; l < kLanes; l++) top = v[l] > top ? v[l] : top;
  return top;
}
inline float total(Floats v) {
  float sum = 0;
  for (int l = 0; l < kLanes; l++) sum += v[l];
  return sum;
}
#endif

template <int kHalf, int... kLane>
Floats interleave(Floats a, Floats b, std::integer_sequence<int, kLane...>) {
  return __builtin_shufflevector(a, b, (kHalf * kLanes / 2 + kLane / 2 + kLane % 2 * kLanes)...);
}

// transpose turns a square over by log2(kLanes) perfect shuffles of its rows.
inline void transpose(Floats (&rows)[kLanes]) {
  constexpr auto lanes = std::make_integer_sequence<int, kLanes>();
#pragma GCC unroll 4
  for (int round = 1; round < kLanes; round *= 2) {
    Floats next[kLanes];
#pragma GCC unroll 8
    for (int i = 0; i < kLanes / 2; i++) {
      next[2 * i] = interleave<0>(rows[i], rows[i + kLanes / 2], lanes);
      next[2 * i + 1] = interleave<1>(rows[i], rows[i + kLanes / 2], lanes);
    }
#pragma GCC unroll 16
    for (int i = 0; i < kLanes; i++) rows[i] = next[i];
  }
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

// exp2_negative returns 2^x for x <= 0, as exactly, and 2^-80 for any less.
inline Floats exp2_negative(Floats x) {
  constexpr float kRounder = 3 << 22;  // adding it leaves the nearest whole number in the lowest bits
  x = greater(x, all(-80));
  const Floats shifted = x + kRounder, rest = x - (shifted - kRounder);
  Floats series = all(1.5403530e-4f);  // the terms are (ln 2)^n / n!
  for (float c : {1.3333558e-3f, 9.6181291e-3f, 5.5504109e-2f, .24022651f, .69314718f, 1.f}) series = series * rest + c;
  return (Floats)((Ints)series + ((Ints)shifted << 23));
}

// quick_gelu is x Φ(x), by formula 7.1.28 of Abramowitz and Stegun, which needs no exponential.
inline Floats quick_gelu(Floats x) {
  const Floats size = greater(x, -x);
  const Floats z = lesser(size, all(8)) * .707106781f;
  Floats p = all(.0000430638f);
  for (float c : {.0002765672f, .0001520143f, .0092705272f, .0422820123f, .0705230784f, 1.f}) p = p * z + c;
  for (int squarings = 0; squarings < 4; squarings++) p *= p;
  return .5f * (x + size - size / p);
}

}  // namespace evoke
