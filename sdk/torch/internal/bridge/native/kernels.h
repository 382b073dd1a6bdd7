// Single-threaded kernels for the CPU. They know nothing of libtorch, and are compiled for the
// widest vectors that the processor has. What they take and give is float32, unless it is packed.
#pragma once
#include <cstdint>

namespace evoke {

// A Matrix is a view in which one of the two strides is 1.
struct Matrix {
  const float* data;
  int64_t row_stride, column_stride;

  Matrix transposed() const { return {data, column_stride, row_stride}; }
  Matrix from(int64_t row, int64_t column) const {
    return {data + row * row_stride + column * column_stride, row_stride, column_stride};
  }
};

// A Precision is that to which the factors of a product are rounded. Its sums are in 32 bits.
// The lower ones need a processor with AVX-512 and its BF16 or VNNI instructions.
enum class Precision { kFloat32, kBFloat16, kInt8 };

// multiply sets c [m, n] to a [m, k] times b [k, n], plus bias [n] unless it is null, in float32
// or bfloat16. A row of c does not depend on the other rows of a, to the last bit.
void multiply(int64_t m, int64_t n, int64_t k, Matrix a, Matrix b, const float* bias, float* c, int64_t c_stride,
              Precision precision = Precision::kFloat32);

// panel_width is the number of columns in a panel of a packed matrix.
int64_t panel_width();

// A Packed is a linear map from in to out numbers, laid out once and for all.
struct Packed {
  Precision precision;
  int64_t in, out;
  // Each panel is [in / group, panel_width, group], where a group of weights takes four bytes.
  // They are aligned to 64 bytes, and filled up with zeros.
  const void* panels;
  // These have a value for each column of the panels. In int8, a weight stands for itself times
  // its column's step, and sums holds the sum of what a column's weights stand for.
  const float *bias, *steps, *sums;
};

// apply sets some columns of y [rows, out] to the map of x [rows, in], with GELU after it if asked.
// The first column is the first of a panel. A row of y does not depend on the other rows of x.
void apply(const Packed& map, int64_t rows, const float* x, int64_t first, int64_t columns, bool gelu, float* y);

// A Dropout is a mask that is a function of the seed and an element's position, so
// that the backward pass can make it again.
struct Dropout {
  float rate;
  uint64_t seed;

  // apply writes n elements of in, which start at a position, masked and rescaled to out.
  void apply(int64_t position, int64_t n, const float* in, float* out) const;
};

// A Head is one attention head over one sequence. Its q, k and v are [length, width].
struct Head {
  int64_t length, width;
  Matrix q, k, v;
  Dropout dropout;
};

// attend sets out to dropout(softmax(q kᵀ / √width)) v.
void attend(const Head& head, float* out, int64_t out_stride);

// attend_quickly is attend with no dropout, for tagging. In any lower precision, its products are in bfloat16.
void attend_quickly(const Head& head, Precision precision, float* out, int64_t out_stride);

// attend_backward sets the gradients of q, k and v from that of attend's output.
void attend_backward(const Head& head, Matrix d_out, float* d_q, float* d_k, float* d_v, int64_t d_stride);

// gelu sets out to x Φ(x), and gelu_backward to d_out times its derivative.
void gelu(int64_t n, const float* x, float* out);
void gelu_backward(int64_t n, const float* x, const float* d_out, float* out);

// running_argmax sets out [rows, width] to the row, counted from first, that holds the
// largest of x's column so far. Of equals it takes the last.
void running_argmax(int64_t rows, int64_t width, const float* x, int64_t first, int64_t* out);

// quick_gelu is gelu in place, to about one part in a million.
void quick_gelu(int64_t n, float* x);

// A Norm is the weights of a layer normalisation.
struct Norm {
  const float *gain, *bias;
  float epsilon;
};

// add_normalise sets out to the layer normalisation of x + residual.
void add_normalise(int64_t n, const float* x, const float* residual, const Norm& norm, float* out);

// A Layer is one of BERT's: self-attention and a feed-forward network, each added to its input and normalised.
struct Layer {
  int64_t heads;
  Packed qkv, output, expand, contract;
  Norm after_attention, after_network;
};

// encode sets y to the layer's output for the rows x of some whole sequences. What lies between stays in the cache.
void encode(const Layer& layer, int64_t sequences, const int64_t* lengths, const float* x, float* y);

// A Scale says that the byte q stands for (q - zero) * step.
struct Scale {
  float step, zero;
};

// quantise rounds a row to bytes. dequantise takes the product of those bytes with a matrix
// whose columns add up to sums, and turns it into that of the row, plus bias.
Scale quantise(int64_t n, const float* x, uint8_t* out);
void dequantise(int64_t n, Scale scale, const float* sums, const float* bias, float* x);

// two_sided_max sets each row of out to the maximum of x's rows up to it, plus that of the
// rows after it, or if inclusive of the rows from it on.
void two_sided_max(int64_t rows, int64_t width, const float* x, bool inclusive, float* out, int64_t out_stride);

}  // namespace evoke
