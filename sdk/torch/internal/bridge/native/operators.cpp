// The kernels as differentiable libtorch operators, spread over libtorch's threads.
#include <torch/csrc/autograd/custom_function.h>

#include "tensors.h"

namespace evoke {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::Function;
using torch::autograd::variable_list;

Tensor product(int64_t m, int64_t n, int64_t k, Matrix a, Matrix b, const float* bias, Precision precision) {
  constexpr int64_t kColumns = 192;
  const Tensor c = at::empty({m, n}, at::kFloat);
  // Cut the rows too, but only as far as the threads need: each cut packs b again.
  const int64_t across = (n + kColumns - 1) / kColumns, threads = at::get_num_threads();
  const int64_t cuts = across % threads == 0 || across >= 4 * threads ? 1 : (2 * threads + across - 1) / across;
  const int64_t rows = (m + 48 * cuts - 1) / (48 * cuts) * 48, down = (m + rows - 1) / rows;
  float* out = floats(c);
  each(across * down, [&](int64_t task) {
    const int64_t i = task / across * rows, j = task % across * kColumns;
    multiply(std::min(rows, m - i), std::min(kColumns, n - j), k, a.from(i, 0), b.from(0, j),
             bias ? bias + j : nullptr, out + i * n + j, n, precision);
  });
  return c;
}

// In bfloat16, all three of its products round their factors, as under autocast.
struct Linear : Function<Linear> {
  static Precision precision(AutogradContext* context) {
    return context->saved_data["bfloat16"].toBool() ? Precision::kBFloat16 : Precision::kFloat32;
  }

  static Tensor forward(AutogradContext* context, Tensor x, Tensor weight, const std::optional<Tensor>& bias,
                        bool bfloat16) {
    TORCH_CHECK(x.dim() == 2 && weight.dim() == 2 && x.numel() > 0 && weight.numel() > 0 &&
                    x.size(1) == weight.size(1) && (!bias || bias->numel() == weight.size(0)),
                "cannot multiply ", x.sizes(), " by the transpose of ", weight.sizes());
    context->save_for_backward({x, weight});
    context->saved_data["bias"] = bias.has_value();
    context->saved_data["bfloat16"] = bfloat16;
    return product(x.size(0), weight.size(0), x.size(1), matrix(x), matrix(weight).transposed(),
                   bias ? floats(*bias) : nullptr, precision(context));
  }

  static variable_list backward(AutogradContext* context, variable_list d) {
    const auto saved = context->get_saved_variables();
    const Tensor &x = saved[0], &weight = saved[1], d_out = checked(d[0]);
    const int64_t rows = x.size(0), in = x.size(1), out = weight.size(0);
    variable_list gradients(4);
    if (context->needs_input_grad(0)) {
      gradients[0] = product(rows, in, out, matrix(d_out), matrix(weight), nullptr, precision(context));
    }
    if (context->needs_input_grad(1)) {
      gradients[1] = product(out, in, rows, matrix(d_out).transposed(), matrix(x), nullptr, precision(context));
    }
    if (context->saved_data["bias"].toBool()) gradients[2] = d_out.sum(0);
    return gradients;
  }
};

struct Gelu : Function<Gelu> {
  static Tensor forward(AutogradContext* context, Tensor x) {
    context->save_for_backward({x});
    const Tensor out = at::empty(x.sizes(), at::kFloat);
    each_stretch(x, [&](int64_t i, int64_t n) { gelu(n, floats(x) + i, floats(out) + i); });
    return out;
  }

  static variable_list backward(AutogradContext* context, variable_list d) {
    const Tensor x = context->get_saved_variables()[0], d_out = checked(d[0]), out = at::empty(x.sizes(), at::kFloat);
    each_stretch(x, [&](int64_t i, int64_t n) { gelu_backward(n, floats(x) + i, floats(d_out) + i, floats(out) + i); });
    return {out};
  }
};

// draw_dropout takes a mask's seed from libtorch's generator, and keeps it for backward.
void draw_dropout(AutogradContext* context, double rate) {
  TORCH_CHECK(rate >= 0 && rate < 1, "a dropout rate is at least 0 and below 1, not ", rate);
  context->saved_data["rate"] = rate;
  context->saved_data["seed"] = rate > 0 ? at::empty({}, at::kLong).random_().item<int64_t>() : 0;
}

Dropout drawn_dropout(AutogradContext* context) {
  return {static_cast<float>(context->saved_data["rate"].toDouble()),
          static_cast<uint64_t>(context->saved_data["seed"].toInt())};
}

struct Drop : Function<Drop> {
  static Tensor masked(AutogradContext* context, const Tensor& x) {
    const Dropout dropout = drawn_dropout(context);
    const Tensor out = at::empty(x.sizes(), at::kFloat);
    each_stretch(x, [&](int64_t i, int64_t n) { dropout.apply(i, n, floats(x) + i, floats(out) + i); });
    return out;
  }

  static Tensor forward(AutogradContext* context, Tensor x, double rate) {
    draw_dropout(context, rate);
    return masked(context, x);
  }

  static variable_list backward(AutogradContext* context, variable_list d) {
    return {masked(context, checked(d[0])), Tensor()};
  }
};

struct Attention : Function<Attention> {
  // each_head calls task with every head of every sequence, and its first row and column.
  template <class F>
  static void each_head(AutogradContext* context, const Tensor& qkv, F task) {
    const auto lengths = context->saved_data["lengths"].toIntVector();
    const int64_t heads = context->saved_data["heads"].toInt(), hidden = qkv.size(1) / 3, width = hidden / heads;
    const auto starts = starts_of(qkv, lengths);
    const Dropout dropout = drawn_dropout(context);
    const Matrix all = matrix(qkv);
    each(lengths.size() * heads, [&](int64_t i) {
      const int64_t row = starts[i / heads], column = i % heads * width;
      const Matrix q = all.from(row, column);
      const Dropout own{dropout.rate, dropout.seed + i * 0x9e3779b97f4a7c15u};
      task(Head{lengths[i / heads], width, q, q.from(0, hidden), q.from(0, 2 * hidden), own}, row, column);
    });
  }

  static Tensor forward(AutogradContext* context, Tensor qkv, std::vector<int64_t> lengths, int64_t heads,
                        double rate) {
    context->save_for_backward({qkv});
    context->saved_data["lengths"] = lengths;
    context->saved_data["heads"] = heads;
    draw_dropout(context, rate);
    const int64_t hidden = qkv.size(1) / 3;
    const Tensor out = at::empty({qkv.size(0), hidden}, at::kFloat);
    each_head(context, qkv, [&](const Head& head, int64_t row, int64_t column) {
      attend(head, floats(out) + row * hidden + column, hidden);
    });
    return out;
  }

  static variable_list backward(AutogradContext* context, variable_list d) {
    const Tensor qkv = context->get_saved_variables()[0], d_out = checked(d[0]);
    const Tensor out = at::empty(qkv.sizes(), at::kFloat);
    const int64_t hidden = qkv.size(1) / 3;
    each_head(context, qkv, [&](const Head& head, int64_t row, int64_t column) {
      float* d_q = floats(out) + row * 3 * hidden + column;
      attend_backward(head, matrix(d_out).from(row, column), d_q, d_q + hidden, d_q + 2 * hidden, 3 * hidden);
    });
    return {out, Tensor(), Tensor(), Tensor()};
  }
};

TORCH_LIBRARY_FRAGMENT(evoke, m) {
  m.def("linear", [](const Tensor& x, const Tensor& weight, const std::optional<Tensor>& bias, bool bfloat16) {
    return Linear::apply(checked(x), checked(weight), bias ? std::optional(checked(*bias)) : std::nullopt, bfloat16);
  });
  m.def("gelu", [](const Tensor& x) { return Gelu::apply(checked(x)); });
  m.def("dropout", [](const Tensor& x, double rate) { return Drop::apply(checked(x), rate); });
  m.def("attention", [](const Tensor& qkv, at::IntArrayRef lengths, int64_t heads, double rate) {
    TORCH_CHECK(heads > 0 && qkv.size(1) % (3 * heads) == 0, heads, " heads do not fit ", qkv.sizes());
    return Attention::apply(checked(qkv), lengths.vec(), heads, rate);
  });
  m.def("running_argmax", [](const Tensor& input, at::IntArrayRef lengths) {
    const Tensor x = checked(input), out = at::empty(x.sizes(), at::kLong);
    const auto starts = starts_of(x, lengths);
    each(lengths.size(), [&](int64_t i) {
      const int64_t width = x.size(1), at = starts[i] * width;
      running_argmax(lengths[i], width, floats(x) + at, starts[i], out.data_ptr<int64_t>() + at);
    });
    return out;
  });
}

}  // namespace
}  // namespace evoke
