// Products of matrices that are laid out as they are used, as in training.
#include <vector>

#include "tile.h"

namespace evoke {
namespace {

constexpr int64_t kDepth = 512, kColumns = 192;  // of b at a time, in units: fits the L2 cache
constexpr int64_t kStrip = 48;                   // rows of a at a time

struct Scratch {
  Floats panels[kDepth * kColumns / kLanes];
  float strip[(kDepth + kLanes) * kStrip];
};

// pack copies b [k, n] into panels of [kDepth, kVectors] vectors.
template <class Format>
void pack(int64_t k, int64_t n, Matrix b, Floats* panels) {
  constexpr int kGroup = Format::kGroup;
  auto at = [&](int64_t unit, int64_t column) -> Floats& {
    return panels[(column / kPanel * kDepth + unit) * kVectors + column % kPanel / kLanes];
  };
  if (b.column_stride == 1) {
    for (int64_t i = 0; i < k; i += kGroup) {
      for (int64_t j = 0; j < n; j += kLanes) {
        __builtin_prefetch(b.from(i + 8, j).data);
        if (kGroup > 1) __builtin_prefetch(b.from(i + 9, j).data);
        at(i / kGroup, j) = Format::across(b.from(i, j).data, b.row_stride, k - i, n - j);
      }
    }
    return;
  }
  for (int64_t j = 0; j < n; j += kLanes) {
    for (int64_t i = 0; i < k; i += kGroup * kLanes) {
      Floats square[kLanes];
#pragma GCC unroll 16
      for (int l = 0; l < kLanes; l++) {
        for (int g = 0; g < kGroup; g++) __builtin_prefetch(b.from(i + g * kLanes, j + l + kLanes).data, 0, 2);
        square[l] = Format::along(b.from(i, std::min(j + l, n - 1)).data, k - i);
      }
      transpose(square);
#pragma GCC unroll 16
      for (int l = 0; l < kLanes; l++) at(i / kGroup + l, j) = square[l];
    }
  }
}

// in_units returns a [m, k] in units, for m <= kStrip. It is a copy in memory, unless a will do as it is.
template <class Format>
Matrix in_units(int64_t m, int64_t k, Matrix a, float* memory) {
  constexpr int kGroup = Format::kGroup;
  if (kGroup == 1 && a.column_stride <= 2 * kStrip) return a;  // columns further apart would evict each other
  if (a.column_stride == 1) {
    const int64_t stride = (units<Format>(k) + kLanes - 1) / kLanes * kLanes + kLanes;
    for (int64_t i = 0; i < m; i++) {
      for (int64_t p = 0; p < k; p += kGroup * kLanes) {
        store(memory + i * stride + p / kGroup, Format::along(a.from(i, p).data, k - p));
      }
    }
    return {memory, stride, 1};
  }
  for (int64_t p = 0; p < k; p += kGroup) {
    for (int64_t i = 0; i < m; i += kLanes) {
      store(memory + p / kGroup * kStrip + i, Format::across(a.from(i, p).data, a.column_stride, k - p, m - i));
    }
  }
  return {memory, 1, kStrip};
}

template <class Format>
void multiply_in(int64_t m, int64_t n, int64_t k, Matrix a, Matrix b, const float* bias, float* c, int64_t c_stride) {
  thread_local std::vector<Scratch> memory(1);
  Scratch& scratch = memory[0];
  for (int64_t j0 = 0; j0 < n; j0 += kColumns) {
    const int64_t columns = std::min(kColumns, n - j0);
    for (int64_t k0 = 0; k0 < k; k0 += kDepth * Format::kGroup) {
      const int64_t depth = std::min(kDepth * Format::kGroup, k - k0);
      pack<Format>(depth, columns, b.from(k0, j0), scratch.panels);
      for (int64_t i0 = 0; i0 < m; i0 += kStrip) {
        const int64_t rows = std::min(kStrip, m - i0);
        const Matrix strip = in_units<Format>(rows, depth, a.from(i0, k0), scratch.strip);
        for (int64_t i = 0; i < rows; i += kRows) {
          for (int64_t j = 0; j < columns; j += kPanel) {
            float* out = c + (i0 + i) * c_stride + j0 + j;
            const Matrix start = k0 > 0 ? Matrix{out, c_stride, 1} : Matrix{bias ? bias + j0 + j : nullptr, 0, 1};
            const Floats* panel = scratch.panels + j / kPanel * kDepth * kVectors;
            add_tile<Format>(std::min<int64_t>(kRows, rows - i), std::min(kPanel, columns - j), units<Format>(depth),
                             strip.from(i, 0), panel, start, out, c_stride);
          }
        }
      }
    }
  }
}

}  // namespace

void multiply(int64_t m, int64_t n, int64_t k, Matrix a, Matrix b, const float* bias, float* c, int64_t c_stride,
              [[maybe_unused]] Precision precision) {
#if defined(__AVX512BF16__)
  if (precision == Precision::kBFloat16) return multiply_in<BFloat16>(m, n, k, a, b, bias, c, c_stride);
#endif
  multiply_in<Float32>(m, n, k, a, b, bias, c, c_stride);
}

}  // namespace evoke
