// The C interface that Go calls. It reaches every libtorch operator by name.
//
// Arguments and results cross as 64-bit words: a tag, then the tag's payload. Tensors
// cross as handles. Each function returns null, or the message of an exception.
#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/empty.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/library.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <bit>
#include <cstring>
#include <unordered_map>

namespace {

// Keep in step with the tags in call.go.
enum Tag : int64_t { kNone, kTensor, kInt, kFloat, kBool, kInts, kTensors, kString, kDevice, kNoScalars };

// Only one thread ever uses these. They are never destroyed, since libtorch may go first.
auto& tensors = *new std::unordered_map<int64_t, at::Tensor>;
int64_t last_handle = 0;
thread_local bool is_owner = false;

template <class F>
const char* guard(F body) {
  thread_local std::string message;
  try {
    TORCH_CHECK(is_owner, "tensors can only be used inside torch.Do");
    body();
    return nullptr;
  } catch (const c10::Error& e) {
    message = e.what_without_backtrace();
  } catch (const std::exception& e) {
    message = e.what();
  }
  return message.c_str();
}

int64_t hold(at::Tensor t) {
  if (!t.defined()) return 0;
  tensors.emplace(++last_handle, std::move(t));
  return last_handle;
}

const at::Tensor& held(int64_t handle) {
  auto found = tensors.find(handle);
  TORCH_CHECK(found != tensors.end(), "a tensor is unset, or was used after its scope ended; see Tensor.Keep");
  return found->second;
}

c10::IValue decode(const int64_t*& in) {
  const int64_t tag = *in++, word = *in++;
  switch (tag) {
    case kNone: return {};
    case kTensor: return word ? c10::IValue(held(word)) : c10::IValue();
    case kInt: return word;
    case kFloat: return std::bit_cast<double>(word);
    case kBool: return word != 0;
    case kNoScalars: return c10::List<std::optional<at::Scalar>>();
  }
  const int64_t *first = in, *last = in += word;  // the rest are lists, and word is the length
  if (tag == kInts) return std::vector<int64_t>(first, last);
  if (tag == kString) return std::string(first, last);
  if (tag == kDevice) return c10::Device(std::string(first, last));
  c10::List<at::Tensor> list;
  for (; first < last; first++) list.push_back(held(*first));
  return list;
}

void encode(const c10::IValue& value, std::vector<int64_t>& out) {
  if (value.isTensor()) {
    out.insert(out.end(), {kTensor, hold(value.toTensor())});
  } else if (value.isList()) {
    for (const auto& item : value.toListRef()) encode(item, out);
  } else if (value.isInt() || value.isBool()) {
    out.insert(out.end(), {kInt, value.isInt() ? value.toInt() : value.toBool()});
  } else {
    TORCH_CHECK(value.isNone(), "cannot return a ", value.tagKind(), " to Go");
  }
}

// What libtorch can do but has no operator for.
TORCH_LIBRARY(evoke, m) {
  m.def("same", [](const at::Tensor& t) { return t; });
  m.def("shape", [](const at::Tensor& t) { return t.sizes().vec(); });
  m.def("dtype", [](const at::Tensor& t) { return static_cast<int64_t>(t.scalar_type()); });
  m.def("gpu", [](const at::Tensor& t) -> int64_t { return t.is_cpu() ? -1 : t.device().index(); });
  m.def("leaf", [](const at::Tensor& t) { return t.detach().requires_grad_(); });
  m.def("live", [] { return static_cast<int64_t>(tensors.size()); });
  m.def("threads", [] { return static_cast<int64_t>(at::get_num_threads()); });
  m.def("set_threads", [](int64_t threads) { at::set_num_threads(threads); });
  m.def("use_onednn", [](bool enabled) { at::globalContext().setUserEnabledMkldnn(enabled); });
  m.def("gpus", [] { return static_cast<int64_t>(at::hasCUDA() ? at::detail::getCUDAHooks().deviceCount() : 0); });
  m.def("grad_mode", [](bool enabled) {
    const bool was = at::GradMode::is_enabled();
    at::GradMode::set_enabled(enabled);
    return was;
  });
  m.def("seed", [](int64_t seed, c10::Device device) {
    auto generator = at::globalContext().defaultGenerator(device);
    std::lock_guard lock(generator.mutex());
    generator.set_current_seed(seed);
  });
  m.def("grad", [](at::TensorList outputs, at::TensorList weights, at::TensorList inputs) {
    auto grads = torch::autograd::grad(outputs.vec(), inputs.vec(), weights.vec(), false, false, true);
    for (size_t i = 0; i < grads.size(); i++) {
      grads[i] = grads[i].defined() ? grads[i].contiguous() : at::empty(inputs[i].sizes(), inputs[i].options()).zero_();
    }
    return grads;
  });
}

}  // namespace

extern "C" {

// Makes the calling thread the one that may use the bridge.
const char* evoke_start(int64_t most_threads) {
  is_owner = true;
  return guard([&] {
#ifdef __GLIBC__
    // Reuse freed memory. Returning it to the system costs a page fault a page in each step.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    mallopt(M_TOP_PAD, 64 << 20);
#endif
    // oneDNN compiles and keeps a kernel for each shape, and unpadded batches have many.
    at::globalContext().setUserEnabledMkldnn(false);
    at::set_num_threads(std::min<int64_t>(most_threads, at::get_num_threads()));
  });
}

const char* evoke_find(const char* name, const char* overload, void** op) {
  return guard([&] { *op = new c10::OperatorHandle(c10::Dispatcher::singleton().findSchemaOrThrow(name, overload)); });
}

// Calls an operator; its schema supplies any arguments left off the end. The results
// stay valid until the next call.
const char* evoke_call(c10::OperatorHandle* op, const int64_t* in, int64_t words, int64_t** results, int64_t* count) {
  static auto& out = *new std::vector<int64_t>;
  return guard([&] {
    torch::jit::Stack stack;
    for (const int64_t* end = in + words; in < end;) stack.push_back(decode(in));
    op->schema().checkAndNormalizeInputs(stack);
    op->callBoxed(stack);
    out.clear();
    for (const auto& value : stack) encode(value, out);
    *results = out.data();
    *count = out.size();
  });
}

// Copies memory into a contiguous tensor on the CPU, or out of one.
const char* evoke_copy(int64_t handle, void* memory, int64_t bytes, int64_t inward) {
  return guard([&] {
    const at::Tensor& t = held(handle);
    TORCH_CHECK(t.is_cpu() && t.is_contiguous() && static_cast<int64_t>(t.nbytes()) == bytes,
                "cannot copy ", bytes, " bytes for a tensor of shape ", t.sizes());
    if (bytes > 0) inward ? std::memcpy(t.data_ptr(), memory, bytes) : std::memcpy(memory, t.data_ptr(), bytes);
  });
}

const char* evoke_free(const int64_t* handles, int64_t count) {
  return guard([&] {
    for (int64_t i = 0; i < count; i++) tensors.erase(handles[i]);
  });
}
}
