// Products with weights that have been laid out once and for all, as in tagging.
#include "layout.h"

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
  // that a panel has, it takes so many after the skipped ones. A panel stays in the cache while the rows pass it,
  // and each of their tiles fetches a part of the next one.
  template <class F>
  void each_tile(int64_t panel_units, int64_t skipped, int64_t depth, F product) const {
    const int64_t tiles = (rows + kRows - 1) / kRows, end = first + columns;
    const int64_t step = std::min<int64_t>(64, (sizeof(Floats) * kVectors + tiles - 1) / tiles);
    const auto panel_at = [&](int64_t column, int64_t unit) {
      return static_cast<const Floats*>(map.panels) + (column / kPanel * panel_units + unit) * kVectors;
    };
    for (int64_t j = first; j < end; j += kPanel) {
      const Floats* next = j + kPanel < end ? panel_at(j + kPanel, skipped) : panel_at(first, skipped + depth);
      for (int64_t i = 0; i < rows; i += kRows) {
        const Upcoming upcoming{reinterpret_cast<const char*>(next) + i / kRows * depth * step, step};
        product(i, j, std::min<int64_t>(kRows, rows - i), std::min(kPanel, end - j), panel_at(j, skipped), upcoming);
      }
    }
  }

  void finish_rows() const {
    for (int64_t i = 0; gelu && i < rows; i++) quick_gelu(columns, y + i * map.out + first);
  }
};

thread_local Room input_room, scale_room;

// apply_units takes a stretch of the input's units at a time.
template <class Format>
void apply_units(const Task& t) {
  constexpr int64_t kStretch = 384;
  const Matrix x = rows_in_units<Format>(t.rows, t.map.in, {t.x, t.map.in, 1}, input_room);
  const int64_t k = units<Format>(t.map.in), stride = t.map.out;
  for (int64_t k0 = 0; k0 < k; k0 += kStretch) {
    const int64_t depth = std::min(kStretch, k - k0);
    t.each_tile(k, k0, depth, [&](int64_t i, int64_t j, int64_t m, int64_t n, const Floats* panel, Upcoming next) {
      float* out = t.y + i * stride + j;
      const Matrix start = k0 > 0 ? Matrix{out, stride, 1} : Matrix{t.map.bias + j, 0, 1};
      add_tile<Format>(m, n, depth, x.from(i, k0), panel, next, start, out, stride);
    });
  }
  t.finish_rows();
}

#if defined(__AVX512VNNI__)
void apply_int8(const Task& t) {
  const int64_t in = t.map.in, k = units<Int8>(in), stride = padded(k);
  float* bytes = input_room.floats(t.rows * stride);
  Scale* scales = reinterpret_cast<Scale*>(scale_room.floats(2 * t.rows));
  for (int64_t i = 0; i < t.rows; i++) {
    scales[i] = quantise(in, t.x + i * in, reinterpret_cast<uint8_t*>(bytes + i * stride));
  }
  const Matrix x{bytes, stride, 1};
  const int64_t width = t.map.out;
  t.each_tile(k, 0, k, [&](int64_t i, int64_t j, int64_t m, int64_t n, const Floats* panel, Upcoming next) {
    const float *steps = t.map.steps + j, *sums = t.map.sums + j, *bias = t.map.bias + j;
    float* out = t.y + i * width + j;
    const auto finish = [&](int r, int c, Floats sum, int64_t columns) __attribute__((always_inline)) {
      const Floats product = __builtin_convertvector((Ints)sum, Floats) * load(steps + c);
      const Scale scale = scales[i + r];
      store(out + r * width + c, (product - scale.zero * load(sums + c)) * scale.step + load(bias + c), columns);
    };
    tile<Int8>(m, n, k, x.from(i, 0), panel, next, finish);
  });
  t.finish_rows();
}
#endif

}  // namespace

int64_t panel_width() { return kPanel; }

void apply(const Packed& map, int64_t rows, const float* x, int64_t first, int64_t columns, bool gelu, float* y) {
  const Task task{map, rows, x, first, columns, gelu, y};
#if defined(__AVX512BF16__)
  if (map.precision == Precision::kBFloat16) return apply_units<BFloat16>(task);
#endif
#if defined(__AVX512VNNI__)
  if (map.precision == Precision::kInt8) return apply_int8(task);
#endif
  apply_units<Float32>(task);
}

}  // namespace evoke
