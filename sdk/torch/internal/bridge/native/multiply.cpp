// Products of matrices that are laid out as they are used, as in training.
#include "layout.h"

namespace evoke {
namespace {

constexpr int64_t kDepth = 512, kColumns = 192;  // of b at a time, in units: fits the L2 cache
constexpr int64_t kStrip = 48;                   // rows of a at a time

thread_local Room panel_room, strip_room;

// in_units returns a [m, k] in units, for m <= kStrip. It is a copy in memory, unless a will do as it is.
template <class Format>
Matrix in_units(int64_t m, int64_t k, Matrix a, Room& room) {
  constexpr int kGroup = Format::kGroup;
  if (kGroup == 1 && a.column_stride <= 2 * kStrip) return a;  // columns further apart would evict each other
  if (a.column_stride == 1) return rows_in_units<Format>(m, k, a, room);
  float* memory = room.floats(kDepth * kStrip);
  for (int64_t p = 0; p < k; p += kGroup) {
    for (int64_t i = 0; i < m; i += kLanes) {
      store(memory + p / kGroup * kStrip + i, Format::across(a.from(i, p).data, a.column_stride, k - p, m - i));
    }
  }
  return {memory, 1, kStrip};
}

template <class Format>
void multiply_in(int64_t m, int64_t n, int64_t k, Matrix a, Matrix b, const float* bias, float* c, int64_t c_stride) {
  Floats* panels = panel_room.vectors(kDepth * kColumns / kLanes);
  for (int64_t j0 = 0; j0 < n; j0 += kColumns) {
    const int64_t columns = std::min(kColumns, n - j0);
    for (int64_t k0 = 0; k0 < k; k0 += kDepth * Format::kGroup) {
      const int64_t depth = std::min(kDepth * Format::kGroup, k - k0);
      pack<Format, true>(depth, columns, b.from(k0, j0), kDepth, panels);
      for (int64_t i0 = 0; i0 < m; i0 += kStrip) {
        const int64_t rows = std::min(kStrip, m - i0);
        const Matrix strip = in_units<Format>(rows, depth, a.from(i0, k0), strip_room);
        for (int64_t i = 0; i < rows; i += kRows) {
          for (int64_t j = 0; j < columns; j += kPanel) {
            float* out = c + (i0 + i) * c_stride + j0 + j;
            const Matrix start = k0 > 0 ? Matrix{out, c_stride, 1} : Matrix{bias ? bias + j0 + j : nullptr, 0, 1};
            const Floats* panel = panels + j / kPanel * kDepth * kVectors;
            add_tile<Format>(std::min<int64_t>(kRows, rows - i), std::min(kPanel, columns - j), units<Format>(depth),
                             strip.from(i, 0), panel, {panel}, start, out, c_stride);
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
