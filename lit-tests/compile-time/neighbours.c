// A nest that uses up its budget leaves those of its neighbours alone, even in one time loop.
// RUN: %to-ssa %s | %opt -disable-output '-passes=polly-codegen<force;no-opt;max-operations=100000>' %remarks 2>&1 \
// RUN:   | FileCheck %s

// CHECK: (over budget): COMPLEXITY, too many isl operations
// CHECK-COUNT-2: remark: {{.*}}: optimized
void steps(int n, int pad, int height, int width, float *restrict to, float *restrict from, float a[restrict][64]) {
  for (int step = 0; step < n; step++) {
    for (long i = 0; i < 64; i++)
      for (long j = 0; j < 64; j++)
        a[i][j] += 1;
    for (int y = 0; y < height; y++)
      for (int x = 0; x < width; x++)
        for (int p = 0; p < n; p++)
          for (int q = 0; q < n; q++) {
            int row = 2 * y + p - pad, column = 3 * x + q - pad;
            if (row >= 0 && row < height && column >= 0 && column < width)
              to[y * width + x] += from[row * width + column];
          }
    for (long i = 0; i < 64; i++)
      for (long j = 0; j < 64; j++)
        a[j][i] *= 2;
  }
}
