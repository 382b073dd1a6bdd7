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

// packed describes a map from so many inputs. Its columns are [3, whole panels]: biases, steps and sums.
Packed packed(const Tensor& panels, const Tensor& columns, int64_t in, int64_t out) {
  const int64_t group = 4 / panels.element_size();
  TORCH_CHECK(panels.size(1) == (in + group - 1) / group, "cannot multiply ", in, " columns by ", panels.sizes());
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

// A Norm is the layer normalisation of rows plus those of a residual.
struct Norm {
  Tensor residual, gain, bias;
  float epsilon;

  Norm(const Tensor& skip, const Tensor& g, const Tensor& b, double e, int64_t rows, int64_t width)
      : residual(checked(skip)), gain(checked(g)), bias(checked(b)), epsilon(e) {
    TORCH_CHECK(residual.sizes() == at::IntArrayRef({rows, width}) && gain.numel() == width && bias.numel() == width,
                "cannot normalise ", rows, " rows of ", width, " plus ", residual.sizes());
  }

  // rows takes so many rows of x and of out, from the first.
  void rows(int64_t first, int64_t count, const float* x, float* out) const {
    const int64_t n = gain.numel();
    const float *added = floats(residual), *gains = floats(gain), *biases = floats(bias);
    for (int64_t at = first * n; at < (first + count) * n; at += n) {
      add_normalise(n, x + at, added + at, gains, biases, epsilon, out + at);
    }
  }

  Tensor of(const Tensor& x) const {
    const Tensor out = at::empty(x.sizes(), at::kFloat);
    const int64_t m = x.size(0);
    each(blocks_of(m, kBlock), [&](int64_t b) {
      rows(b * kBlock, std::min(kBlock, m - b * kBlock), floats(x), floats(out));
    });
    return out;
  }
};

// hidden_rows returns this thread's room for so many numbers, aligned to a line of the cache.
float* hidden_rows(size_t n) {
  struct alignas(64) Line {
    float values[16];
  };
  thread_local std::vector<Line> memory;
  if (memory.size() <= n / 16) memory.resize(n / 16 + 1);
  return memory[0].values;
}

// sublayer applies one or two maps, with GELU between two, and normalises. Where the rows are enough for
// the threads, each block of them goes all the way while it is in the cache.
Tensor sublayer(const Tensor& input, at::TensorList panels, at::TensorList columns, at::IntArrayRef widths,
                const Tensor& residual, const Tensor& gain, const Tensor& bias, double epsilon) {
  TORCH_CHECK(widths.size() == 1 || widths.size() == 2, "a sublayer has one or two maps");
  const Tensor x = checked(input);
  const int64_t m = x.size(0);
  const bool two = widths.size() == 2;
  const Packed first = packed(panels[0], columns[0], x.size(1), widths[0]);
  const Packed last = two ? packed(panels[1], columns[1], widths[0], widths[1]) : first;
  const Norm norm(residual, gain, bias, epsilon, m, last.out);
  const int64_t threads = at::get_num_threads();
  if (m < 2 * kBlock * threads) return norm.of(applied(two ? applied(x, first, true) : x, last, false));

  // The blocks are equal, and so many that the threads end together.
  const int64_t blocks = blocks_of(blocks_of(m, kBlock), threads) * threads;
  const int64_t size = blocks_of(blocks_of(m, blocks), 6) * 6;
  const Tensor y = at::empty({m, last.out}, at::kFloat);
  each(blocks_of(m, size), [&](int64_t b) {
    const int64_t i = b * size, rows = std::min(size, m - i);
    const float* from = floats(x) + i * first.in;
    if (two) {
      float* hidden = hidden_rows(kBlock * first.out);
      apply(first, rows, from, 0, first.out, true, hidden);
      from = hidden;
    }
    apply(last, rows, from, 0, last.out, false, floats(y) + i * last.out);
    norm.rows(i, rows, floats(y), floats(y));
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
  m.def("sublayer", sublayer);
  m.def("quick_attention", quick_attention);
  m.def("add_normalise", [](const Tensor& x, const Tensor& skip, const Tensor& gain, const Tensor& bias, double e) {
    return Norm(skip, gain, bias, e, x.size(0), x.size(1)).of(checked(x));
  });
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
