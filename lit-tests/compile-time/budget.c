// A nest has one budget for all its stages and for the parts that are tried after it.
// RUN: %to-ssa %s > %t.ll
// RUN: env POLLY_RS_LOG=info %opt -disable-output '-passes=polly-codegen<force;max-operations=100000>' %t.ll 2> %t.log
// RUN: FileCheck %s < %t.log
// isl stops at its next allocation, a little after the budget has run out.
// RUN: awk '/ us, / { sum += $(NF - 2) } END { print sum; exit !(sum > 75000 && sum < 105000) }' %t.log

// CHECK: window: not optimized (over budget): COMPLEXITY, too many isl operations
// CHECK: window: not optimized (over budget): COMPLEXITY, too many isl operations
void window(int n, int pad, int height, int width, int size, float *to, const float *from) {
  for (int image = 0; image < n; image++)
    for (int y = 0; y < height; y++)
      for (int x = 0; x < width; x++)
        for (int p = 0; p < size; p++)
          for (int q = 0; q < size; q++) {
            int row = 2 * y + p - pad, column = 3 * x + q - pad;
            if (row >= 0 && row < height && column >= 0 && column < width)
              to[(image * height + y) * width + x] += from[(image * height + row) * width + column];
          }
}
