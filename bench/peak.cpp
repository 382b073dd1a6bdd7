// Prints the operations a second that one core reaches with nothing to do but multiply and add,
// in each precision that it has an instruction for. limit.py compiles it, and runs it on every core.
#include <algorithm>
#include <chrono>
#include <cstdio>

#if defined(__AVX512F__)
constexpr int kLanes = 16;
#else
constexpr int kLanes = 8;
#endif
typedef float Vector __attribute__((vector_size(4 * kLanes)));

// repeat has each sum as a variable of its own, so that all stay in registers.
template <class Add, class... Sums>
void repeat(int rounds, Add add, Sums... sums) {
  for (int round = 0; round < rounds; round++) ((sums = add(sums, Vector{} + 1e-3f)), ...);
}

// measure times an instruction that adds so many products to each lane.
template <class Add>
void measure(const char* precision, int products, Add add) {
  constexpr int kRounds = 4'000'000, kSums = 14;  // enough sums to hide the instruction's latency
  double best = 0;
  for (int attempt = 0; attempt < 20; attempt++) {
    const auto began = std::chrono::steady_clock::now();
    const Vector z{};
    repeat(kRounds, add, z, z, z, z, z, z, z, z, z, z, z, z, z, z);
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
    best = std::max(best, 2. * kRounds * kSums * kLanes * products / took.count());
  }
  std::printf("%s %.0f\n", precision, best);
}

#define ADD_BY(instruction)                                           \
  [](Vector sum, Vector factor) {                                     \
    asm volatile(instruction " %1, %1, %0" : "+v"(sum) : "v"(factor)); \
    return sum;                                                       \
  }

int main() {
  measure("float32", 1, ADD_BY("vfmadd231ps"));
#if defined(__AVX512BF16__)
  measure("bfloat16", 2, ADD_BY("vdpbf16ps"));
#endif
#if defined(__AVX512VNNI__)
  measure("int8", 4, ADD_BY("vpdpbusd"));
#endif
}
