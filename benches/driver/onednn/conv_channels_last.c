// The yardstick for kernels/conv_channels_last.c, with one group and no
// dilation.
#include "convolution.h"

void kernel(int size, int channels, int filters, int window, int stride,
            int dilation, int pad, int per_group, int out_size,
            const float *in, const float *weights, float *out) {
  if (dilation != 1 || per_group != filters)
    abort();
  convolve((struct layer){size, channels, filters, window, stride, pad,
                          out_size, dnnl_nhwc, dnnl_ohwi},
           in, weights, out);
}
