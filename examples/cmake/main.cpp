// Times one matrix product, and prints a checksum of its bits. The argument is the size.

#include <bit>
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <string>

#include "matrix.h"

int main(int argc, char **argv) {
  std::size_t n = argc > 1 ? std::stoul(argv[1]) : 900;
  Matrix a(n, n), b(n, n), c(n, n);
  for (std::size_t i = 0; i < n * n; i++) {
    a.cells[i] = static_cast<float>(i % 101) / 97;
    b.cells[i] = static_cast<float>(i % 103) / 89;
  }

  auto start = std::chrono::steady_clock::now();
  multiply(a, b, c);
  std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

  std::uint32_t checksum = 0;
  for (float cell : c.cells)
    checksum = checksum * 31 + std::bit_cast<std::uint32_t>(cell);
  std::printf("%.4f s, checksum %08" PRIx32 "\n", elapsed.count(), checksum);
}
