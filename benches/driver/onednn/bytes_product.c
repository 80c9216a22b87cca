// The yardstick for kernels/bytes_product.c.
#include <dnnl.h>

void kernel(int rows, int columns, int depth, const uint8_t *in,
            const int8_t *weights, int *out) {
  const int32_t no_offset = 0;
  dnnl_gemm_u8s8s32('N', 'T', 'F', rows, columns, depth, 1, in, depth, 0,
                    weights, depth, 0, 0, out, columns, &no_offset);
}
