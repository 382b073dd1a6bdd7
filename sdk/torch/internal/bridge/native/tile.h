// The heart of every matrix product: a tile of sums that fills the registers.
//
// Factors are handled in units of four bytes, each of which holds a group of neighbours along the
// dimension that is summed over: one float32, two bfloat16 or four bytes. A unit is stored as a float.
#pragma once
#include <algorithm>

#include "kernels.h"
#include "vector.h"

namespace evoke {

constexpr int kRows = 6, kVectors = kLanes == 16 ? 4 : 2;  // of a tile
constexpr int64_t kPanel = kVectors * kLanes;               // a tile's columns

// Each of these says how to make units, and how to add the products of one unit with a vector of them.
// along makes a vector of units from the first n of consecutive floats, and across from the first n
// of each of so many rows.
struct Float32 {
  static constexpr int kGroup = 1;
  static Floats add(Floats sum, float a, Floats b) { return sum + a * b; }
  static Floats along(const float* p, int64_t n) { return load(p, n); }
  static Floats across(const float* p, int64_t, int64_t, int64_t n) { return load(p, n); }
};

#if defined(__AVX512BF16__)
struct BFloat16 {
  static constexpr int kGroup = 2;
  static Floats add(Floats sum, float a, Floats b) {
    return _mm512_dpbf16_ps(sum, (__m512bh)_mm512_set1_ps(a), (__m512bh)b);
  }
  static Floats along(const float* p, int64_t n) { return round(load(p, n), load(p + kLanes, n - kLanes)); }
  static Floats across(const float* p, int64_t stride, int64_t rows, int64_t n) {
    const Ints alternate = (Ints{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} * 0x10001) + (16 << 16);
    const Floats both = round(load(p, n), load(p + stride, rows > 1 ? n : 0));
    return (Floats)_mm512_permutexvar_epi16((__m512i)alternate, (__m512i)both);
  }
  static Floats round(Floats first, Floats second) { return (Floats)_mm512_cvtne2ps_pbh(second, first); }
};
#endif

#if defined(__AVX512VNNI__)
// The units of a are unsigned, and those of b signed. The sums are int32.
struct Int8 {
  static constexpr int kGroup = 4;
  static Floats add(Floats sum, float a, Floats b) {
    // With the intrinsic, g++ 12 copies every sum between registers.
    asm("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(_mm512_set1_ps(a)), "v"(b));
    return sum;
  }
};
#endif

template <class Format>
constexpr int64_t units(int64_t n) {
  return (n + Format::kGroup - 1) / Format::kGroup;
}

// Upcoming is memory that a tile fetches into the cache as it goes, so many bytes further for each unit.
struct Upcoming {
  const void* from;
  int64_t step = 0;
};

// tile multiplies a [m, k] by a panel [k, n], both in units, for no more than kHeight rows and kWidth vectors.
// It calls finish with each row, first column, vector of sums, and number of columns from there on.
template <class Format, int kHeight = kRows, int kWidth = kVectors, class Finish>
[[gnu::always_inline]] inline void tile(int64_t m, int64_t n, int64_t k, Matrix a, const Floats* panel,
                                        Upcoming upcoming, const Finish& finish) {
  if constexpr (kWidth > 1) {
    if (n <= (kWidth - 1) * kLanes) return tile<Format, kHeight, kWidth - 1>(m, n, k, a, panel, upcoming, finish);
  }
  if constexpr (kHeight > 2 && kWidth == kVectors) {
    if (m <= kHeight - 2) return tile<Format, kHeight - 2, kWidth>(m, n, k, a, panel, upcoming, finish);
  }
  Floats sum[kHeight][kWidth] = {};
  const float* rows[kHeight];
#pragma GCC unroll 6
  for (int r = 0; r < kHeight; r++) rows[r] = a.from(std::min<int64_t>(r, m - 1), 0).data;
#pragma GCC unroll 2
  for (int64_t i = 0, at = 0; i < k; i++, at += a.column_stride, panel += kVectors) {
    __builtin_prefetch(static_cast<const char*>(upcoming.from) + i * upcoming.step, 0, 2);
#pragma GCC unroll 6
    for (int r = 0; r < kHeight; r++) {
#pragma GCC unroll 4
      for (int v = 0; v < kWidth; v++) sum[r][v] = Format::add(sum[r][v], rows[r][at], panel[v]);
    }
  }
  // These loops are unrolled so that sum is never addressed, and stays in registers.
#pragma GCC unroll 6
  for (int r = 0; r < kHeight; r++) {
    if (r >= m) break;
#pragma GCC unroll 4
    for (int v = 0; v < kWidth; v++) finish(r, v * kLanes, sum[r][v], v + 1 < kWidth ? kLanes : n - v * kLanes);
  }
}

// add_tile sets c [m, n] to start plus a tile's product. A null start is zero.
template <class Format>
[[gnu::always_inline]] inline void add_tile(int64_t m, int64_t n, int64_t k, Matrix a, const Floats* panel,
                                            Upcoming upcoming, Matrix start, float* c, int64_t stride) {
  for (int r = 0; r < m; r++) {
    for (int v = 0; v < kVectors; v++) __builtin_prefetch(c + r * stride + v * kLanes, 1);
  }
  const auto finish = [&](int r, int j, Floats sum, int64_t columns) __attribute__((always_inline)) {
    store(c + r * stride + j, start.data ? sum + load(start.from(r, j).data, columns) : sum, columns);
  };
  tile<Format>(m, n, k, a, panel, upcoming, finish);
}

}  // namespace evoke
