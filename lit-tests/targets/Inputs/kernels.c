#include "harness.h"
#include "product.h"

// qemu 7 faults on the lanes that a masked load leaves out, so its arrays end short of the guard page.
#ifdef EMULATED
#define floats(count) floats((count) + 16)
#endif

KERNEL void product(int n, float c[n][n], float a[n][n], float b[n][n]) { PRODUCT(n, c, a, b) }

// Its last sum is used after the nest.
KERNEL float filter(int n, int taps, float *out, float *in, float *weight) {
  float sum = 0;
  for (int i = 0; i < n; i++) {
    sum = 0;
    for (int t = 0; t < taps; t++)
      sum += weight[t] * in[i + t];
    out[i] = sum;
  }
  return sum;
}

PLAIN int main(void) {
  CASE("product") EACH(n, 5, 37, 70) {
    float *c = floats(n * n);
    product(n, (void *)c, (void *)floats(n * n), (void *)floats(n * n)), SHOW(c, n * n);
  }
  CASE("filter") EACH(n, 3, 61, 200) {
    float *out = floats(n);
    printf("%a\n", filter(n, 9, out, floats(n + 8), floats(9))), SHOW(out, n);
  }
  float *in = floats(80);
  CASE("in place") printf("%a\n", filter(70, 5, in + 3, in, floats(5))), SHOW(in, 80);
}
