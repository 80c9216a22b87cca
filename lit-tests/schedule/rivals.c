// Nests in which a plan is easily priced too low, or the original too high.
// RUN: %clang -O3 --target=x86_64-linux-gnu -march=skylake-avx512 -Rpass=polly-rs -Rpass-missed=polly-rs -fno-caret-diagnostics \
// RUN:   -S -emit-llvm %s -o %t.ll 2>&1 | FileCheck %s
// RUN: not grep 'masked.gather\|masked.scatter' %t.ll

// The start of the sum follows its loops into their new order, so the sum needs no memory.
void column_filter(int rows, int columns, int taps, unsigned char *restrict out, const unsigned char *in) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: interchanged loops for unit stride; kept results in vector registers
  for (int x = 0; x < columns; x++)
    for (int y = 0; y < rows; y++) {
      int sum = 0;
      for (int tap = 0; tap < taps; tap++)
        sum += in[(y + tap) * columns + x];
      out[y * columns + x] = sum >> 3;
    }
}

// The division is not on the chain of the sum, so narrow images gain nothing.
void running_mean(int rows, int columns, unsigned char *restrict out, const unsigned char *in) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: {{.*}} at least {{16|24|32}} x
  for (int x = 0; x < columns; x++) {
    int sum = 0;
    for (int y = 0; y < rows; y++) {
      sum += in[(y + 5) * columns + x] - in[y * columns + x];
      out[y * columns + x] = sum / 5;
    }
  }
}

// LLVM runs `fmax` in lanes, also without -ffast-math.
void peaks(int rows, int columns, float *restrict out, const float *in) {
  // CHECK: :[[#@LINE+1]]:{{.*}} not optimized (unprofitable)
  for (int y = 0; y < rows; y++) {
    float peak = 0;
    for (int x = 0; x < columns; x++)
      peak = __builtin_fmaxf(peak, in[y * columns + x]);
    out[y] = peak;
  }
}
