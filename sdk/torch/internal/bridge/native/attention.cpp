// Attention over one sequence, with no padding. The backward pass works the weights
// out again, so nothing of size length² is kept between the passes.
#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels.h"
#include "vector.h"

namespace evoke {
namespace {

// A Square is scratch space for [length, length] numbers, in rows of whole vectors.
struct Square {
  int64_t stride;
  float* data;

  Square(int64_t length, std::vector<float>& memory) : stride((length + kLanes - 1) / kLanes * kLanes) {
    memory.resize(std::max<size_t>(memory.size(), length * stride));
    data = memory.data();
  }
  float* row(int64_t i) const { return data + i * stride; }
  Matrix matrix() const { return {data, stride, 1}; }
};

thread_local std::vector<float> weight_memory, gradient_memory;

// weights returns softmax(q kᵀ / √width), with zeros past the end of each row.
Square weights(const Head& h) {
  Square p(h.length, weight_memory);
  multiply(h.length, h.length, h.width, h.q, h.k.transposed(), nullptr, p.data, p.stride);
  const float scale = 1 / std::sqrt(static_cast<float>(h.width));
  for (int64_t i = 0; i < h.length; i++) std::fill(p.row(i) + h.length, p.row(i + 1), -INFINITY);
  for (int64_t i = 0; i < h.length; i++) {
    float* row = p.row(i);
    Floats tops = load(row), sum{};
    for (int64_t j = kLanes; j < p.stride; j += kLanes) tops = greater(load(row + j), tops);
    const float top = highest(tops);
    for (int64_t j = 0; j < p.stride; j += kLanes) {
      const Floats e = exp_negative((load(row + j) - top) * scale);
      store(row + j, e);
      sum += e;
    }
    const float share = 1 / total(sum);
    for (int64_t j = 0; j < p.stride; j += kLanes) store(row + j, load(row + j) * share);
  }
  return p;
}

void drop(const Head& h, const Square& s) {
  if (h.dropout.rate > 0) h.dropout.apply(0, h.length * s.stride, s.data, s.data);
}

}  // namespace

void attend(const Head& h, float* out, int64_t out_stride) {
  const Square p = weights(h);
  drop(h, p);
  multiply(h.length, h.width, h.length, p.matrix(), h.v, nullptr, out, out_stride);
}

void attend_backward(const Head& h, Matrix d_out, float* d_q, float* d_k, float* d_v, int64_t d_stride) {
  const Square p = weights(h), d(h.length, gradient_memory);
  multiply(h.length, h.length, h.width, d_out, h.v.transposed(), nullptr, d.data, d.stride);
  drop(h, d);
  // Through the softmax: d_score = p (d_p - Σ p d_p) / √width.
  const float scale = 1 / std::sqrt(static_cast<float>(h.width));
  for (int64_t i = 0; i < h.length; i++) std::fill(d.row(i) + h.length, d.row(i + 1), 0.f);
  for (int64_t i = 0; i < h.length; i++) {
    Floats sum{};
    for (int64_t j = 0; j < d.stride; j += kLanes) sum += load(p.row(i) + j) * load(d.row(i) + j);
    const float mean = total(sum);
    for (int64_t j = 0; j < d.stride; j += kLanes) {
      store(d.row(i) + j, load(p.row(i) + j) * (load(d.row(i) + j) - mean) * scale);
    }
  }
  multiply(h.length, h.width, h.length, d.matrix(), h.k, nullptr, d_q, d_stride);
  multiply(h.length, h.width, h.length, d.matrix().transposed(), h.q, nullptr, d_k, d_stride);
  drop(h, p);
  multiply(h.length, h.width, h.length, p.matrix().transposed(), d_out, nullptr, d_v, d_stride);
}

}  // namespace evoke
