// Lays out the factors of a product as a tile reads them.
#pragma once
#include <vector>

#include "tile.h"

namespace evoke {

// Room is memory that only grows. It is aligned for vectors, and its contents do not survive growth.
class Room {
 public:
  Floats* vectors(int64_t n) {
    if (static_cast<size_t>(n) > memory_.size()) memory_.resize(n);
    return memory_.data();
  }
  float* floats(int64_t n) { return reinterpret_cast<float*>(vectors(n / kLanes + 1)); }

 private:
  std::vector<Floats> memory_;
};

constexpr int64_t whole_vectors(int64_t n) { return (n + kLanes - 1) / kLanes * kLanes; }

// padded returns a row's length in whole vectors, and one more so that rows do not share a set of the cache.
constexpr int64_t padded(int64_t units) { return whole_vectors(units) + kLanes; }

// pack copies b [k, n] into panels of [depth, kVectors] vectors. The depth is a multiple of kLanes.
// With kFetch, it fetches ahead, for a b that is not in the cache.
template <class Format, bool kFetch>
void pack(int64_t k, int64_t n, Matrix b, int64_t depth, Floats* panels) {
  constexpr int kGroup = Format::kGroup;
  auto at = [&](size_t unit, size_t column) -> Floats& {
    return panels[(column / kPanel * depth + unit) * kVectors + column % kPanel / kLanes];
  };
  if (b.column_stride == 1) {
    for (int64_t i = 0; i < k; i += kGroup) {
      for (int64_t j = 0; j < n; j += kLanes) {
        for (int g = 0; kFetch && g < kGroup; g++) __builtin_prefetch(b.from(i + 8 + g, j).data);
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
        for (int g = 0; kFetch && g < kGroup; g++) {
          __builtin_prefetch(b.from(i + g * kLanes, j + l + kLanes).data, 0, 2);
        }
        square[l] = Format::along(b.from(i, std::min(j + l, n - 1)).data, k - i);
      }
      transpose(square);
#pragma GCC unroll 16
      for (int l = 0; l < kLanes; l++) at(i / kGroup + l, j) = square[l];
    }
  }
}

// rows_in_units returns a [m, k], whose rows are contiguous, in units. Unless they are float32, it is a copy.
template <class Format>
Matrix rows_in_units(int64_t m, int64_t k, Matrix a, Room& room) {
  if (Format::kGroup == 1) return a;
  const int64_t stride = padded(units<Format>(k));
  float* memory = room.floats(m * stride);
  for (int64_t i = 0; i < m; i++) {
    for (int64_t p = 0; p < k; p += Format::kGroup * kLanes) {
      store(memory + i * stride + p / Format::kGroup, Format::along(a.from(i, p).data, k - p));
    }
  }
  return {memory, stride, 1};
}

}  // namespace evoke
