// Products with weights that have been laid out once and for all, as in tagging.
#include <vector>

#include "tile.h"

namespace evoke {
namespace {

// A Task is the arguments of apply.
struct Task {
  const Packed& map;
  int64_t rows;
  const float* x;
  int64_t first, columns;
  bool gelu;
  float* y;

  // each_tile calls product with the first row and column, the size and the panel of each tile. Of the units
  // that a panel has, it skips so many. A panel stays in the cache while the rows pass it.
  template <class F>
  void each_tile(int64_t panel_units, int64_t skipped, F product) const {
    for (int64_t j = first; j < first + columns; j += kPanel) {
      const Floats* panel = static_cast<const Floats*>(map.panels) + (j / kPanel * panel_units + skipped) * kVectors;
      for (int64_t i = 0; i < rows; i += kRows) {
        product(i, j, std::min<int64_t>(kRows, rows - i), std::min(kPanel, first + columns - j), panel);
      }
    }
  }

  void finish_rows() const {
    for (int64_t i = 0; gelu && i < rows; i++) quick_gelu(columns, y + i * map.out + first);
  }
};

float* scratch(int64_t units) {
  thread_local std::vector<Floats> memory;
  memory.resize(std::max<size_t>(memory.size(), units / kLanes + 1));
  return reinterpret_cast<float*>(memory.data());
}

// padded returns a row's length in whole vectors, and one more so that rows do not share a set of the cache.
int64_t padded(int64_t units) { return (units + kLanes - 1) / kLanes * kLanes + kLanes; }

// apply_units takes x in units, a stretch of them at a time.
template <class Format>
void apply_units(const Task& t, Matrix x) {
  constexpr int64_t kStretch = 384;
  const int64_t k = units<Format>(t.map.in), stride = t.map.out;
  for (int64_t k0 = 0; k0 < k; k0 += kStretch) {
    const int64_t depth = std::min(kStretch, k - k0);
    t.each_tile(k, k0, [&](int64_t i, int64_t j, int64_t m, int64_t n, const Floats* panel) {
      float* out = t.y + i * stride + j;
      const Matrix start = k0 > 0 ? Matrix{out, stride, 1} : Matrix{t.map.bias + j, 0, 1};
      add_tile<Format>(m, n, depth, x.from(i, k0), panel, start, out, stride);
    });
  }
  t.finish_rows();
}

#if defined(__AVX512BF16__)
void apply_bfloat16(const Task& t) {
  const int64_t in = t.map.in, stride = padded(units<BFloat16>(in));
  float* rounded = scratch(t.rows * stride);
  for (int64_t i = 0; i < t.rows; i++) {
    for (int64_t p = 0; p < in; p += 2 * kLanes) {
      store(rounded + i * stride + p / 2, BFloat16::along(t.x + i * in + p, in - p));
    }
  }
  apply_units<BFloat16>(t, {rounded, stride, 1});
}
#endif

#if defined(__AVX512VNNI__)
void apply_int8(const Task& t) {
  const int64_t in = t.map.in, k = units<Int8>(in), stride = padded(k);
  float* bytes = scratch(t.rows * stride);
  thread_local std::vector<Scale> scale_memory;
  scale_memory.resize(t.rows);
  Scale* scales = scale_memory.data();
  for (int64_t i = 0; i < t.rows; i++) {
    scales[i] = quantise(in, t.x + i * in, reinterpret_cast<uint8_t*>(bytes + i * stride));
  }
  const Matrix x{bytes, stride, 1};
  const int64_t width = t.map.out;
  t.each_tile(k, 0, [&](int64_t i, int64_t j, int64_t m, int64_t n, const Floats* panel) {
    const float *steps = t.map.steps + j, *sums = t.map.sums + j, *bias = t.map.bias + j;
    float* out = t.y + i * width + j;
    tile<Int8>(m, n, k, x.from(i, 0), panel, [=](int r, int c, Floats sum, int64_t columns) {
      const Floats product = __builtin_convertvector((Ints)sum, Floats) * load(steps + c);
      const Scale scale = scales[i + r];
      store(out + r * width + c, (product - scale.zero * load(sums + c)) * scale.step + load(bias + c), columns);
    });
  });
  t.finish_rows();
}
#endif

}  // namespace

int64_t panel_width() { return kPanel; }

void apply(const Packed& map, int64_t rows, const float* x, int64_t first, int64_t columns, bool gelu, float* y) {
  const Task task{map, rows, x, first, columns, gelu, y};
#if defined(__AVX512BF16__)
  if (map.precision == Precision::kBFloat16) return apply_bfloat16(task);
#endif
#if defined(__AVX512VNNI__)
  if (map.precision == Precision::kInt8) return apply_int8(task);
#endif
  apply_units<Float32>(task, {x, map.in, 1});
}

}  // namespace evoke
