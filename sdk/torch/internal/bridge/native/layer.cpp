// A whole layer of an encoder, for tagging.
#include <numeric>

#include "layout.h"

namespace evoke {
namespace {

// Rows are taken in blocks of at most so many: enough to repay fetching the weights, and few enough for the cache.
constexpr int64_t kBlock = 96;

thread_local Room wide_room, attended_room;

template <class F>
void each_block(int64_t rows, F task) {
  const int64_t blocks = (rows + kBlock - 1) / kBlock;
  const int64_t size = (rows + blocks * kRows - 1) / (blocks * kRows) * kRows;
  for (int64_t first = 0; first < rows; first += size) task(first, std::min(size, rows - first));
}

void normalise_rows(int64_t rows, int64_t width, const float* residual, const Norm& norm, float* x) {
  for (int64_t at = 0; at < rows * width; at += width) add_normalise(width, x + at, residual + at, norm, x + at);
}

}  // namespace

void encode(const Layer& layer, int64_t sequences, const int64_t* lengths, const float* x, float* y) {
  const int64_t rows = std::accumulate(lengths, lengths + sequences, int64_t{0});
  const int64_t hidden = layer.qkv.in, width = hidden / layer.heads;
  float* wide = wide_room.floats(std::max(rows * layer.qkv.out, kBlock * layer.expand.out));
  float* attended = attended_room.floats((rows + kBlock) * hidden);
  float* middle = attended + rows * hidden;

  each_block(rows, [&](int64_t first, int64_t count) {
    apply(layer.qkv, count, x + first * hidden, 0, layer.qkv.out, false, wide + first * layer.qkv.out);
  });
  const Matrix qkv{wide, layer.qkv.out, 1};
  for (int64_t i = 0, row = 0; i < sequences; row += lengths[i++]) {
    for (int64_t column = 0; column < hidden; column += width) {
      const Matrix q = qkv.from(row, column);
      const Head head{lengths[i], width, q, q.from(0, hidden), q.from(0, 2 * hidden), {}};
      attend_quickly(head, layer.qkv.precision, attended + row * hidden + column, hidden);
    }
  }
  each_block(rows, [&](int64_t first, int64_t count) {
    float* out = y + first * hidden;
    apply(layer.output, count, attended + first * hidden, 0, hidden, false, middle);
    normalise_rows(count, hidden, x + first * hidden, layer.after_attention, middle);
    apply(layer.expand, count, middle, 0, layer.expand.out, true, wide);
    apply(layer.contract, count, wide, 0, hidden, false, out);
    normalise_rows(count, hidden, middle, layer.after_network, out);
  });
}

}  // namespace evoke
