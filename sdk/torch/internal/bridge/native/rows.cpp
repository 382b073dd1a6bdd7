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

void add_normalise(int64_t n, const float* x, const float* residual, const Norm& norm, float* out) {
  // Several sums go side by side, since each addition must wait for the one before.
  constexpr int kSums = 4;
  Floats sums[kSums] = {}, squares[kSums] = {};
  const int64_t whole = n / (kSums * kLanes) * (kSums * kLanes);
  float sum = 0, variance = 0;
  for (int64_t i = 0; i < whole;) {
    for (int s = 0; s < kSums; s++, i += kLanes) {
      const Floats v = load(x + i) + load(residual + i);
      store(out + i, v);
      sums[s] += v;
    }
  }
  for (int64_t i = whole; i < n; i++) sum += out[i] = x[i] + residual[i];
  const float mean = (sum + total(sums[0] + sums[1] + (sums[2] + sums[3]))) / n;
  for (int64_t i = 0; i < whole;) {
    for (int s = 0; s < kSums; s++, i += kLanes) squares[s] += (load(out + i) - mean) * (load(out + i) - mean);
  }
  for (int64_t i = whole; i < n; i++) variance += (out[i] - mean) * (out[i] - mean);
  variance += total(squares[0] + squares[1] + (squares[2] + squares[3]));
  const float scale = 1 / std::sqrt(variance / n + norm.epsilon);
  for (int64_t i = 0; i < n; i += kLanes) {
    const Floats normal = (load(out + i, n - i) - mean) * scale;
    store(out + i, normal * load(norm.gain + i, n - i) + load(norm.bias + i, n - i), n - i);
  }
}

Scale quantise(int64_t n, const float* x, uint8_t* out) {
  // Zero is one of the 256 values, since it is the commonest after GELU.
  Floats lows[2] = {}, highs[2] = {};
  for (int64_t i = 0; i < n;) {
    for (int s = 0; s < 2; s++, i += kLanes) {
      const Floats v = load(x + i, n - i);
      lows[s] = lesser(v, lows[s]);
      highs[s] = greater(v, highs[s]);
    }
  }
  const float below = highest(-lesser(lows[0], lows[1])), above = highest(greater(highs[0], highs[1]));
  const float step = std::max((above + below) / 254, 1e-20f);
  const float zero = std::ceil(below / step), inverse = 1 / step;
  int64_t i = 0;
#if defined(__AVX512F__)
  for (; i + kLanes <= n; i += kLanes) {
    const __m512i rounded = _mm512_cvttps_epi32(load(x + i) * inverse + (zero + .5f));
    _mm_storeu_si128(reinterpret_cast<__m128i*>(out + i), _mm512_cvtusepi32_epi8(rounded));
  }
#endif
  for (; i < n; i++) out[i] = std::min(static_cast<int32_t>(x[i] * inverse + (zero + .5f)), 255);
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
    for (int64_t j = 0; j < width; j++) {
      top[j] = std::max(top[j], x[i * width + j]);
      out[(i - !inclusive) * out_stride + j] += top[j];
    }
}

}  // namespace evoke
