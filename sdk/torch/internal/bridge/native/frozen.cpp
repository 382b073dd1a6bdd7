// Operators for tagging. They have no gradients.
#include "tensors.h"

namespace evoke {
namespace {

template <class F>
void each_row(int64_t rows, F task) {
  constexpr int64_t kRows = 32;
  each((rows + kRows - 1) / kRows, [&](int64_t block) {
    for (int64_t i = block * kRows; i < std::min(rows, (block + 1) * kRows); i++) task(i);
  });
}

Tensor packed_linear(const Tensor& input, const Tensor& panels, const Tensor& bias, bool gelu) {
  const Tensor x = checked(input);
  TORCH_CHECK(x.dim() == 2 && x.size(1) == panels.size(1), "cannot multiply ", x.sizes(), " by ", panels.size(1), " rows");
  constexpr int64_t kRows = 96;
  const int64_t m = x.size(0), k = x.size(1), n = bias.numel(), down = (m + kRows - 1) / kRows;
  // Tasks are small enough for the threads to end together, whatever else takes their cores.
  const int64_t columns = down * n >= 384 * 8 * at::get_num_threads() ? 384 : down > 1 ? 192 : 64, across = (n + columns - 1) / columns;
  const Tensor c = at::empty({m, n}, at::kFloat);
  const float *b = floats(panels), *start = floats(bias);
  const Matrix a = matrix(x);
  float* out = floats(c);
  each(down * across, [&](int64_t task) {
    const int64_t i = task % down * kRows, j = task / down * columns, rows = std::min(kRows, m - i), width = std::min(columns, n - j);
    multiply_packed(rows, width, k, a.from(i, 0), b + j * k, start + j, out + i * n + j, n);
    for (int64_t row = i; gelu && row < i + rows; row++) quick_gelu(width, out + row * n + j);
  });
  return c;
}

TORCH_LIBRARY_FRAGMENT(evoke, m) {
  m.def("panel_width", [] { return panel_width(); });
  m.def("packed_linear", packed_linear);
  m.def("add_normalise", [](const Tensor& input, const Tensor& skip, const Tensor& gain, const Tensor& bias, double epsilon) {
    const Tensor x = checked(input), residual = checked(skip), g = checked(gain), b = checked(bias), out = at::empty(x.sizes(), at::kFloat);
    const int64_t n = x.size(1);
    TORCH_CHECK(x.sizes() == residual.sizes() && g.numel() == n && b.numel() == n, "cannot normalise ", x.sizes(), " plus ", residual.sizes());
    const float *from = floats(x), *added = floats(residual), *gains = floats(g), *biases = floats(b);
    float* to = floats(out);
    each_row(x.size(0), [&](int64_t i) { add_normalise(n, from + i * n, added + i * n, gains, biases, epsilon, to + i * n); });
    return out;
  });
  // The bytes have so many rows, of which those after x's are zero.
  m.def("quantise", [](const Tensor& input, int64_t rows) {
    const Tensor x = checked(input), bytes = at::empty({rows, x.size(1)}, at::kByte), scales = at::empty({x.size(0), 2}, at::kFloat);
    const int64_t n = x.size(1);
    const float* from = floats(x);
    uint8_t* to = bytes.data_ptr<uint8_t>();
    Scale* scale = reinterpret_cast<Scale*>(floats(scales));
    std::fill(to + x.numel(), to + bytes.numel(), 0);
    each_row(x.size(0), [&](int64_t i) { scale[i] = quantise(n, from + i * n, to + i * n); });
    return std::vector<Tensor>{bytes, scales};
  });
  m.def("dequantise", [](const Tensor& product, const Tensor& scales, const Tensor& sums, const Tensor& bias, bool gelu) {
    const Tensor x = checked(product).narrow(0, 0, scales.size(0));
    const int64_t n = x.size(1);
    const Scale* scale = reinterpret_cast<Scale*>(floats(scales));
    float *row = floats(x), *sum = floats(sums), *start = floats(bias);
    each_row(x.size(0), [&](int64_t i) {
      dequantise(n, scale[i], sum, start, row + i * n);
      if (gelu) quick_gelu(n, row + i * n);
    });
    return x;
  });
  m.def("two_sided_max", [](const Tensor& input, at::IntArrayRef lengths, bool inclusive) {
    const Tensor x = checked(input), out = at::empty(x.sizes(), at::kFloat);
    const auto starts = starts_of(x, lengths);
    const int64_t n = x.size(1);
    each(lengths.size(), [&](int64_t i) { two_sided_max(lengths[i], n, floats(x) + starts[i] * n, inclusive, floats(out) + starts[i] * n, n); });
    return out;
  });
}

}  // namespace
}  // namespace evoke
