// What the operators share: checks of their tensors, and libtorch's threads.
#pragma once
#include <ATen/Parallel.h>
#include <ATen/TensorIterator.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/empty.h>
#include <torch/library.h>

#include <atomic>

#include "kernels.h"

namespace evoke {

using at::Tensor;

// each runs tasks 0 to n-1 on libtorch's threads. It goes through TensorIterator, since
// at::parallel_for would have to be compiled against the same OpenMP as libtorch was.
template <class F>
void each(int64_t n, F task) {
  if (n == 0) return;
  if (n == 1) return task(0);
  std::atomic<int64_t> next = 0;
  const Tensor workers = at::arange(std::min<int64_t>(n, at::get_num_threads()));
  at::TensorIteratorConfig().add_input(workers).build().for_each([&](char**, const int64_t*, int64_t) {
    for (int64_t i; (i = next++) < n;) task(i);
  }, 1);
}

// each_stretch covers the elements of a tensor with tasks of a start and a length.
template <class F>
void each_stretch(const Tensor& t, F task) {
  constexpr int64_t kStretch = 16384;
  const int64_t n = t.numel();
  each((n + kStretch - 1) / kStretch, [&](int64_t i) { task(i * kStretch, std::min(kStretch, n - i * kStretch)); });
}

inline Tensor checked(const Tensor& t) {
  TORCH_CHECK(t.is_cpu() && t.scalar_type() == at::kFloat, "want float32 on the CPU");
  return t.contiguous();
}

inline float* floats(const Tensor& t) { return t.data_ptr<float>(); }
inline Matrix matrix(const Tensor& t) { return {floats(t), t.size(1), 1}; }

// starts_of returns the first row of each sequence of a matrix.
inline std::vector<int64_t> starts_of(const Tensor& t, at::IntArrayRef lengths) {
  std::vector<int64_t> starts{0};
  for (int64_t length : lengths) {
    TORCH_CHECK(length > 0, "a sequence is empty");
    starts.push_back(starts.back() + length);
  }
  TORCH_CHECK(t.dim() == 2 && starts.back() == t.size(0),
              "sequences of ", starts.back(), " rows do not fit ", t.sizes());
  return starts;
}

}  // namespace evoke
