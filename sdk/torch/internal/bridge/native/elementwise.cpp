// Dropout, GELU and running maxima.
#include <cmath>
#include <vector>

#include "kernels.h"
#include "vector.h"

namespace evoke {
namespace {

// scramble is a bijection in which each input bit flips about half of the output's.
inline uint32_t scramble(uint32_t x) {
  x = (x ^ x >> 16) * 0x85ebca6bu;
  x = (x ^ x >> 13) * 0xc2b2ae35u;
  return x ^ x >> 16;
}

struct Normal {
  Floats below, density;  // Φ(x) and φ(x)
};

// normal uses formula 26.2.17 of Abramowitz and Stegun, whose error is under 7.5e-8.
inline Normal normal(Floats x) {
  const Floats density = .398942280f * exp_negative(-.5f * x * x);
  const Floats t = 1.f / (1.f + .2316419f * (x < 0.f ? -x : x));
  Floats series = all(1.330274429f);
  for (float c : {-1.821255978f, 1.781477937f, -.356563782f, .319381530f}) series = series * t + c;
  const Floats tail = density * t * series;
  return {x < 0.f ? tail : 1.f - tail, density};
}

}  // namespace

void Dropout::apply(int64_t position, int64_t n, const float* in, float* out) const {
  const uint32_t threshold = rate * 4294967296., low = seed + position, high = seed >> 32;
  const float scale = 1 / (1 - rate);
  for (int64_t i = 0; i < n; i++) {
    out[i] = in[i] * (scramble(scramble(low + static_cast<uint32_t>(i)) + high) < threshold ? 0.f : scale);
  }
}

void gelu(int64_t n, const float* x, float* out) {
  for (int64_t i = 0; i < n; i += kLanes) {
    const Floats v = load(x + i, n - i);
    store(out + i, v * normal(v).below, n - i);
  }
}

void gelu_backward(int64_t n, const float* x, const float* d_out, float* out) {
  for (int64_t i = 0; i < n; i += kLanes) {
    const Floats v = load(x + i, n - i);
    const Normal at = normal(v);
    store(out + i, load(d_out + i, n - i) * (at.below + v * at.density), n - i);
  }
}

void running_argmax(int64_t rows, int64_t width, const float* x, int64_t first, int64_t* out) {
  std::vector<float> top(width, -INFINITY);
  std::vector<int32_t> row(width);
  for (int32_t i = 0; i < rows; i++, x += width, out += width) {
    for (int64_t j = 0; j < width; j++) {
      row[j] = x[j] < top[j] ? row[j] : i;
      top[j] = x[j] < top[j] ? top[j] : x[j];
      out[j] = first + row[j];
    }
  }
}

}  // namespace evoke
