// Attention for tagging. The weights are taken transposed, with a row for each key, so that the
// softmax runs down the vectors and never across one. One panel of queries is in hand at a time.
#include <cmath>

#include "layout.h"

namespace evoke {
namespace {

thread_local Room key_room, panel_room;

// exponentiate turns one column of the scores [keys, kVectors] into softmax weights that are not yet
// divided by their sum, in units. It returns that sum.
template <class Format>
Floats exponentiate(int64_t keys, float scale, Floats* column) {
  Floats tops[2] = {column[0], column[(keys - 1) * kVectors]}, sum{};
  for (int64_t key = 0; key + 1 < keys; key += 2) {
    for (int i = 0; i < 2; i++) tops[i] = greater(tops[i], column[(key + i) * kVectors]);
  }
  const Floats top = greater(tops[0], tops[1]);
  for (int64_t key = 0; key < keys; key += Format::kGroup) {
    Floats group[Format::kGroup] = {};
    for (int i = 0; i < Format::kGroup && key + i < keys; i++) {
      group[i] = exp2_negative((column[(key + i) * kVectors] - top) * scale);
      sum += group[i];
    }
    const float* rows = reinterpret_cast<const float*>(group);
    column[key / Format::kGroup * kVectors] = Format::across(rows, kLanes, Format::kGroup, kLanes);
  }
  return sum;
}

template <class Format>
void attend_in(const Head& h, float* out, int64_t out_stride) {
  const int64_t length = h.length, width = h.width;
  const int64_t query_depth = whole_vectors(units<Format>(width)), value_depth = whole_vectors(units<Format>(length));
  const int64_t value_rows = (width + kPanel - 1) / kPanel * value_depth;
  Floats* queries = panel_room.vectors((query_depth + value_rows + length) * kVectors);
  Floats* values = queries + query_depth * kVectors;
  Floats* weights = values + value_rows * kVectors;
  const Matrix keys = rows_in_units<Format>(length, width, h.k, key_room);
  pack<Format, false>(length, width, h.v, value_depth, values);
  const float scale = std::log2(std::exp(1.f)) / std::sqrt(static_cast<float>(width));

  for (int64_t first = 0; first < length; first += kPanel) {
    const int64_t count = std::min(kPanel, length - first);
    pack<Format, false>(width, count, h.q.from(first, 0).transposed(), query_depth, queries);
    for (int64_t key = 0; key < length; key += kRows) {
      const auto keep = [&](int r, int j, Floats sum, int64_t) { weights[(key + r) * kVectors + j / kLanes] = sum; };
      tile<Format>(length - key, count, units<Format>(width), keys.from(key, 0), queries, {queries}, keep);
    }
    float shares[kPanel];
    for (int64_t j = 0; j < count; j += kLanes) {
      store(shares + j, 1.f / exponentiate<Format>(length, scale, weights + j / kLanes));
    }
    const Matrix by_query{reinterpret_cast<const float*>(weights), 1, kPanel};
    for (int64_t column = 0; column < width; column += kPanel) {
      const Floats* panel = values + column / kPanel * value_depth * kVectors;
      for (int64_t i = 0; i < count; i += kRows) {
        float* corner = out + (first + i) * out_stride + column;
        const auto divide = [&](int r, int j, Floats sum, int64_t columns) {
          store(corner + r * out_stride + j, sum * shares[i + r], columns);
        };
        tile<Format>(count - i, width - column, units<Format>(length), by_query.from(i, 0), panel, {panel}, divide);
      }
    }
  }
}

}  // namespace

void attend_quickly(const Head& h, [[maybe_unused]] Precision precision, float* out, int64_t out_stride) {
#if defined(__AVX512BF16__)
  if (precision != Precision::kFloat32) return attend_in<BFloat16>(h, out, out_stride);
#endif
  attend_in<Float32>(h, out, out_stride);
}

}  // namespace evoke
