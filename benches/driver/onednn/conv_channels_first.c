// The yardstick for kernels/conv_channels_first.c.
#include "convolution.h"

void kernel(int size, int channels, int filters, int window, int pad,
            const float *in, const float *weights, float *out) {
  convolve((struct layer){size, channels, filters, window, 1, pad, size,
                          dnnl_nchw, dnnl_oihw},
           in, weights, out);
}
