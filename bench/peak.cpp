// Prints the operations a second that one core reaches with nothing to do but multiply and add,
// in each precision that it has an instruction for. limit.py compiles it, and runs it on every core.
#include <immintrin.h>

#include <algorithm>
#include <chrono>
#include <cstdio>

#if defined(__AVX512F__)
using Vector = __m512;
#else
using Vector = __m256;
#endif

// Twelve sums are enough to hide the instruction's latency, and fit in sixteen registers.
#define MEASURE(name, instruction, group)                                                          \
  {                                                                                                \
    constexpr int kRounds = 4'000'000;                                                             \
    double best = 0;                                                                               \
    for (int attempt = 0; attempt < 20; attempt++) {                                               \
      const auto began = std::chrono::steady_clock::now();                                         \
      Vector sums[12] = {}, factor = Vector{} + 1e-3f;                                             \
      for (int round = 0; round < kRounds; round++) {                                              \
        _Pragma("GCC unroll 12") for (Vector& sum : sums) {                                        \
          asm volatile(instruction " %1, %1, %0" : "+v"(sum) : "v"(factor));                       \
        }                                                                                          \
      }                                                                                            \
      const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;         \
      best = std::max(best, 2. * kRounds * 12 * (sizeof(Vector) / 4) * group / took.count());      \
    }                                                                                              \
    std::printf("%s %.0f\n", name, best);                                                          \
  }

int main() {
  MEASURE("float32", "vfmadd231ps", 1)
#if defined(__AVX512BF16__)
  MEASURE("bfloat16", "vdpbf16ps", 2)
#endif
#if defined(__AVX512VNNI__)
  MEASURE("int8", "vpdpbusd", 4)
#endif
}
