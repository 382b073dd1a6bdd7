// Operators for tagging. They have no gradients.
#include <algorithm>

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

// packed describes a map from so many inputs. Its columns are [3, whole panels]: biases, steps and sums.
Packed packed(const Tensor& panels, const Tensor& columns, int64_t in, int64_t out) {
  const int64_t group = 4 / panels.element_size();
  TORCH_CHECK(panels.size(1) == (in + group - 1) / group && out <= columns.size(1),
              "cannot map ", in, " columns to ", out, " by ", panels.sizes());
  const Precision precision = group == 1 ? Precision::kFloat32 : group == 2 ? Precision::kBFloat16 : Precision::kInt8;
  const float* bias = floats(columns);
  return {precision, in, out, panels.data_ptr(), bias, bias + columns.size(1), bias + 2 * columns.size(1)};
}

// Rows are taken in blocks of so many: enough to repay fetching the weights, and few enough to stay in the cache.
constexpr int64_t kBlock = 48;

int64_t blocks_of(int64_t n, int64_t size) { return (n + size - 1) / size; }

// applied returns the map of x. If there are too few blocks of rows for the threads, they share the columns.
Tensor applied(const Tensor& x, const Packed& map, bool gelu) {
  const int64_t m = x.size(0), down = blocks_of(m, kBlock), panels = blocks_of(map.out, panel_width());
  const int64_t cuts = blocks_of(4 * at::get_num_threads(), std::max<int64_t>(down, 1));
  const int64_t columns = blocks_of(panels, cuts) * panel_width();
  const Tensor y = at::empty({m, map.out}, at::kFloat);
  const float* from = floats(x);
  float* to = floats(y);
  each(down * blocks_of(map.out, columns), [&](int64_t task) {
    const int64_t i = task % down * kBlock, j = task / down * columns;
    apply(map, std::min(kBlock, m - i), from + i * map.in, j, std::min(columns, map.out - j), gelu, to + i * map.out);
  });
  return y;
}

// norm_of keeps no copy, so the tensors must outlive it.
Norm norm_of(const Tensor& gain, const Tensor& bias, double epsilon, int64_t width) {
  TORCH_CHECK(gain.numel() == width && bias.numel() == width && gain.is_contiguous() && bias.is_contiguous(),
              "cannot normalise rows of ", width, " with ", gain.sizes());
  return {floats(gain), floats(bias), static_cast<float>(epsilon)};
}

Tensor add_and_normalise(const Tensor& input, const Tensor& skip, const Tensor& gain, const Tensor& bias, double e) {
  const Tensor x = checked(input), residual = checked(skip), out = at::empty(x.sizes(), at::kFloat);
  TORCH_CHECK(x.dim() == 2 && x.sizes() == residual.sizes(), "cannot add ", x.sizes(), " and ", residual.sizes());
  const int64_t n = x.size(1);
  const Norm norm = norm_of(gain, bias, e, n);
  const float *from = floats(x), *added = floats(residual);
  float* to = floats(out);
  each_row(x.size(0), [&](int64_t i) { add_normalise(n, from + i * n, added + i * n, norm, to + i * n); });
  return out;
}

// groups_of returns the first sequence of each group, and then their number. The groups shrink
// towards the end, so that the threads finish together.
std::vector<int64_t> groups_of(const std::vector<int64_t>& starts) {
  constexpr int64_t kFewest = 24, kMost = 96;  // rows
  const int64_t sequences = starts.size() - 1;
  std::vector<int64_t> groups{0};
  for (int64_t i = 1; i < sequences; i++) {
    const int64_t first = starts[groups.back()];
    const int64_t wanted = std::clamp((starts.back() - first) / (2 * at::get_num_threads()), kFewest, kMost);
    if (starts[i + 1] - first > wanted) groups.push_back(i);
  }
  groups.push_back(sequences);
  return groups;
}

// layer takes the maps and the normalisations in the order of Layer. Each thread takes whole sequences.
Tensor layer(const Tensor& input, at::IntArrayRef lengths, int64_t heads, at::TensorList panels,
             at::TensorList columns, int64_t inner, at::TensorList norms, double epsilon) {
  const Tensor x = checked(input), y = at::empty(x.sizes(), at::kFloat);
  const auto starts = starts_of(x, lengths);
  const int64_t hidden = x.size(1);
  TORCH_CHECK(panels.size() == 4 && columns.size() == 4 && norms.size() == 4 && heads > 0 && hidden % heads == 0,
              "a layer has four maps, two gains and biases, and heads that divide its width");
  const Layer weights{heads,
                      packed(panels[0], columns[0], hidden, 3 * hidden),
                      packed(panels[1], columns[1], hidden, hidden),
                      packed(panels[2], columns[2], hidden, inner),
                      packed(panels[3], columns[3], inner, hidden),
                      norm_of(norms[0], norms[1], epsilon, hidden),
                      norm_of(norms[2], norms[3], epsilon, hidden)};
  const auto groups = groups_of(starts);
  const float* from = floats(x);
  float* to = floats(y);
  each(groups.size() - 1, [&](int64_t g) {
    const int64_t at = starts[groups[g]] * hidden;
    encode(weights, groups[g + 1] - groups[g], lengths.data() + groups[g], from + at, to + at);
  });
  return y;
}

Tensor quick_attention(const Tensor& input, at::IntArrayRef lengths, int64_t heads, bool bfloat16) {
  const Tensor qkv = checked(input);
  TORCH_CHECK(heads > 0 && qkv.size(1) % (3 * heads) == 0, heads, " heads do not fit ", qkv.sizes());
  const auto starts = starts_of(qkv, lengths);
  const int64_t hidden = qkv.size(1) / 3, width = hidden / heads;
  const Tensor out = at::empty({qkv.size(0), hidden}, at::kFloat);
  const Matrix all = matrix(qkv);
  float* to = floats(out);
  // A task is a whole sequence, unless there are too few of those for the threads.
  const int64_t cuts = static_cast<int64_t>(lengths.size()) >= 4 * at::get_num_threads() ? 1 : heads;
  each(lengths.size() * cuts, [&](int64_t task) {
    const int64_t row = starts[task / cuts];
    for (int64_t column = task % cuts * width; column < hidden; column += cuts * width) {
      const Matrix q = all.from(row, column);
      const Head head{lengths[task / cuts], width, q, q.from(0, hidden), q.from(0, 2 * hidden), {}};
      attend_quickly(head, bfloat16 ? Precision::kBFloat16 : Precision::kFloat32, to + row * hidden + column,
                     hidden);
    }
  });
  return out;
}

TORCH_LIBRARY_FRAGMENT(evoke, m) {
  m.def("panel_width", [] { return panel_width(); });
  m.def("packed_linear", [](const Tensor& x, const Tensor& panels, const Tensor& columns, int64_t out, bool gelu) {
    return applied(checked(x), packed(panels, columns, x.size(1), out), gelu);
  });
  m.def("layer", layer);
  m.def("quick_attention", quick_attention);
  m.def("add_normalise", add_and_normalise);
  // The bytes have so many rows, of which those after x's are zero.
  m.def("quantise", [](const Tensor& input, int64_t rows) {
    const Tensor x = checked(input), bytes = at::empty({rows, x.size(1)}, at::kByte);
    const Tensor scales = at::empty({x.size(0), 2}, at::kFloat);
    const int64_t n = x.size(1);
    const float* from = floats(x);
    uint8_t* to = bytes.data_ptr<uint8_t>();
    Scale* scale = reinterpret_cast<Scale*>(floats(scales));
    std::fill(to + x.numel(), to + bytes.numel(), 0);
    each_row(x.size(0), [&](int64_t i) { scale[i] = quantise(n, from + i * n, to + i * n); });
    return std::vector<Tensor>{bytes, scales};
  });
  m.def("dequantise", [](const Tensor& product, const Tensor& scales, const Tensor& sums, const Tensor& bias,
                         bool gelu) {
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
    each(lengths.size(), [&](int64_t i) {
      two_sided_max(lengths[i], n, floats(x) + starts[i] * n, inclusive, floats(out) + starts[i] * n, n);
    });
    return out;
  });
}

}  // namespace
}  // namespace evoke
