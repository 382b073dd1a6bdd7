// Kernels for tagging that finish a row at a time, while it is in the cache.
#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels.h"
#include "vector.h"

namespace evoke {

void quick_gelu(int64_t n, float* x) {
  for (int64_t i = 0; i < n; i += kLanes) store(x + i, quick_gelu(load(x + i, n - i)), n - i);
}

void add_normalise(int64_t n, const float* x, const float* residual, const float* gain, const float* bias, float epsilon,
                   float* out) {
  Floats sum{}, squares{};
  for (int64_t i = 0; i < n; i += kLanes) {
    const Floats v = load(x + i, n - i) + load(residual + i, n - i);
    store(out + i, v, n - i);
    sum += v;
  }
  const float mean = total(sum) / n;
  const int64_t whole = n / kLanes * kLanes;
  for (int64_t i = 0; i < whole; i += kLanes) squares += (load(out + i) - mean) * (load(out + i) - mean);
  float variance = total(squares);
  for (int64_t i = whole; i < n; i++) variance += (out[i] - mean) * (out[i] - mean);
  const float scale = 1 / std::sqrt(variance / n + epsilon);
  for (int64_t i = 0; i < n; i++) out[i] = (out[i] - mean) * scale * gain[i] + bias[i];
}

Scale quantise(int64_t n, const float* x, uint8_t* out) {
  Floats lows = all(x[0]), highs = lows;
  const int64_t whole = n / kLanes * kLanes;
  for (int64_t i = 0; i < whole; i += kLanes) {
    const Floats v = load(x + i);
    lows = lesser(v, lows);
    highs = greater(v, highs);
  }
  float low = -highest(-lows), high = highest(highs);
  for (int64_t i = whole; i < n; i++) low = std::min(low, x[i]), high = std::max(high, x[i]);
  // Zero is one of the 256 values, since it is the commonest after GELU.
  const float step = std::max((std::max(high, 0.f) - std::min(low, 0.f)) / 254, 1e-20f);
  const float zero = std::ceil(-std::min(low, 0.f) / step), inverse = 1 / step;
  for (int64_t i = 0; i < n; i++) out[i] = std::min(static_cast<int32_t>(x[i] * inverse + (zero + .5f)), 255);
  return {step, zero};
}

void dequantise(int64_t n, Scale scale, const float* sums, const float* bias, float* x) {
  for (int64_t i = 0; i < n; i++) x[i] = (x[i] - scale.zero * sums[i]) * scale.step + bias[i];
}

void two_sided_max(int64_t rows, int64_t width, const float* x, bool inclusive, float* out, int64_t out_stride) {
  std::vector<float> memory(x, x + width);
  float* top = memory.data();
  for (int64_t i = 0; i < rows; i++)
    for (int64_t j = 0; j < width; j++) out[i * out_stride + j] = top[j] = std::max(top[j], x[i * width + j]);
  std::copy_n(x + (rows - 1) * width, width, top);
  for (int64_t i = rows - 1; i >= !inclusive; i--)
    for (int64_t j = 0; j < width; j++) out[(i - !inclusive) * out_stride + j] += top[j] = std::max(top[j], x[i * width + j]);
}

}  // namespace evoke
