// Matrix products by packed panels and a tile of accumulators that fills the registers.
#include <algorithm>
#include <utility>
#include <vector>

#include "kernels.h"
#include "vector.h"

namespace evoke {
namespace {

constexpr int kRows = 6, kVectors = kLanes == 16 ? 4 : 2;  // of a tile
constexpr int64_t kPanel = kVectors * kLanes;               // a tile's columns
constexpr int64_t kDepth = 512, kColumns = 192;             // of b at a time: fits the L2 cache
constexpr int64_t kStrip = 48;                              // rows of a at a time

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

// pack copies b [k, n] into panels of [kDepth, kVectors] vectors.
void pack(int64_t k, int64_t n, Matrix b, Floats* panels) {
  auto at = [&](int64_t row, int64_t column) -> Floats& {
    return panels[(column / kPanel * kDepth + row) * kVectors + column % kPanel / kLanes];
  };
  if (b.column_stride == 1) {
    for (int64_t i = 0; i < k; i++)
      for (int64_t j = 0; j < n; j += kLanes) at(i, j) = load(b.from(i, j).data, n - j);
    return;
  }
  for (int64_t j = 0; j < n; j += kLanes) {
    for (int64_t i = 0; i < k; i += kLanes) {
      Floats square[kLanes];
#pragma GCC unroll 16
      for (int l = 0; l < kLanes; l++) square[l] = load(b.from(i, std::min(j + l, n - 1)).data, k - i);
      transpose(square);
#pragma GCC unroll 16
      for (int l = 0; l < kLanes; l++) at(i + l, j) = square[l];
    }
  }
}

// tile sets c [m, n] to start + a [m, k] times a panel, for m <= kRows and n <= kUsed
// vectors. A null start is zero.
template <int kUsed>
void tile(int64_t m, int64_t n, int64_t k, Matrix a, const Floats* panel, Matrix start, float* c, int64_t c_stride) {
  if constexpr (kUsed > 1) {
    if (n <= (kUsed - 1) * kLanes) return tile<kUsed - 1>(m, n, k, a, panel, start, c, c_stride);
  }
  Floats sum[kRows][kUsed] = {};
  const float* rows[kRows];
#pragma GCC unroll 6
  for (int r = 0; r < kRows; r++) {
    rows[r] = a.from(std::min<int64_t>(r, m - 1), 0).data;
#pragma GCC unroll 4
    for (int v = 0; v < kUsed; v++) __builtin_prefetch(c + r * c_stride + v * kLanes, 1);
  }
#pragma GCC unroll 4
  for (int64_t i = 0, at = 0; i < k; i++, at += a.column_stride, panel += kVectors) {
#pragma GCC unroll 6
    for (int r = 0; r < kRows; r++) {
#pragma GCC unroll 4
      for (int v = 0; v < kUsed; v++) sum[r][v] += rows[r][at] * panel[v];
    }
  }
  if (m == kRows && n == kUsed * kLanes && start.data) {
#pragma GCC unroll 6
    for (int r = 0; r < kRows; r++) {
#pragma GCC unroll 4
      for (int v = 0; v < kUsed; v++) store(c + r * c_stride + v * kLanes, sum[r][v] + load(start.from(r, v * kLanes).data));
    }
    return;
  }
  Floats done[kRows][kUsed];  // so that sum is never addressed, and stays in registers
#pragma GCC unroll 6
  for (int r = 0; r < kRows; r++) {
#pragma GCC unroll 4
    for (int v = 0; v < kUsed; v++) done[r][v] = sum[r][v];
  }
  for (int r = 0; r < m; r++) {
    for (int v = 0; v < kUsed; v++) {
      const int64_t j = v * kLanes;
      store(c + r * c_stride + j, start.data ? done[r][v] + load(start.from(r, j).data, n - j) : done[r][v], n - j);
    }
  }
}

}  // namespace

int64_t panel_width() { return kPanel; }

// A stretch of a panel stays in the first cache while the rows of a pass it from the second.
void multiply_packed(int64_t m, int64_t n, int64_t k, Matrix a, const float* b, const float* bias, float* c, int64_t c_stride) {
  constexpr int64_t kStretch = 384;
  const Floats* panels = reinterpret_cast<const Floats*>(b);
  for (int64_t k0 = 0; k0 < k; k0 += kStretch) {
    const int64_t depth = std::min(kStretch, k - k0);
    for (int64_t j = 0; j < n; j += kPanel) {
      const Floats* panel = panels + (j / kPanel * k + k0) * kVectors;
      for (int64_t i = 0; i < m; i += kRows) {
        float* out = c + i * c_stride + j;
        const Matrix start = k0 > 0 ? Matrix{out, c_stride, 1} : Matrix{bias + j, 0, 1};
        tile<kVectors>(std::min<int64_t>(kRows, m - i), std::min(kPanel, n - j), depth, a.from(i, k0), panel, start, out, c_stride);
      }
    }
  }
}

void multiply(int64_t m, int64_t n, int64_t k, Matrix a, Matrix b, const float* bias, float* c, int64_t c_stride) {
  struct Scratch {
    Floats panels[kDepth * kColumns / kLanes];
    float strip[kDepth * kStrip];
  };
  thread_local std::vector<Scratch> memory(1);
  Scratch& scratch = memory[0];
  for (int64_t j0 = 0; j0 < n; j0 += kColumns) {
    const int64_t columns = std::min(kColumns, n - j0);
    for (int64_t k0 = 0; k0 < k; k0 += kDepth) {
      const int64_t depth = std::min(kDepth, k - k0);
      pack(depth, columns, b.from(k0, j0), scratch.panels);
      for (int64_t i0 = 0; i0 < m; i0 += kStrip) {
        const int64_t rows = std::min(kStrip, m - i0);
        Matrix strip = a.from(i0, k0);
        if (a.column_stride > 2 * kStrip) {  // far-apart columns would evict each other
          for (int64_t p = 0; p < depth; p++)
            for (int64_t i = 0; i < rows; i += kLanes) store(scratch.strip + p * kStrip + i, load(strip.from(i, p).data, rows - i));
          strip = {scratch.strip, 1, kStrip};
        }
        for (int64_t i = 0; i < rows; i += kRows) {
          for (int64_t j = 0; j < columns; j += kPanel) {
            float* out = c + (i0 + i) * c_stride + j0 + j;
            const Matrix start = k0 > 0 ? Matrix{out, c_stride, 1} : Matrix{bias ? bias + j0 + j : nullptr, 0, 1};
            tile<kVectors>(std::min<int64_t>(kRows, rows - i), std::min(kPanel, columns - j), depth, strip.from(i, 0),
                           scratch.panels + j / kPanel * kDepth * kVectors, start, out, c_stride);
          }
        }
      }
    }
  }
}

}  // namespace evoke
