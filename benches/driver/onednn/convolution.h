// One convolution by oneDNN 2. All is set up at the first call. Each call then
// brings the weights into the library's layout, since the kernels must too.
#include <dnnl.h>
#include <stdlib.h>

struct layer {
  int size, channels, filters, window, stride, pad, out_size;
  dnnl_format_tag_t images, weights;
};

static dnnl_engine_t engine;
static dnnl_stream_t stream;
static dnnl_primitive_t reorder, convolution;
static dnnl_memory_t source, given_weights, own_weights, result;

static void must(dnnl_status_t status) {
  if (status != dnnl_success)
    abort();
}

static dnnl_memory_desc_t floats(int a, int b, int size, dnnl_format_tag_t tag) {
  dnnl_memory_desc_t desc;
  must(dnnl_memory_desc_init_by_tag(&desc, 4, (dnnl_dims_t){a, b, size, size},
                                    dnnl_f32, tag));
  return desc;
}

static void set_up(struct layer l, const float *in, const float *weights,
                   float *out) {
  must(dnnl_engine_create(&engine, dnnl_cpu, 0));
  must(dnnl_stream_create(&stream, engine, dnnl_stream_default_flags));
  dnnl_memory_desc_t from = floats(1, l.channels, l.size, l.images),
                     to = floats(1, l.filters, l.out_size, l.images),
                     given = floats(l.filters, l.channels, l.window, l.weights),
                     any = floats(l.filters, l.channels, l.window,
                                  dnnl_format_tag_any);
  dnnl_dims_t strides = {l.stride, l.stride}, pads = {l.pad, l.pad};
  dnnl_convolution_desc_t desc;
  dnnl_primitive_desc_t chosen, reordering;
  must(dnnl_convolution_forward_desc_init(&desc, dnnl_forward_inference,
                                          dnnl_convolution_direct, &from, &any,
                                          NULL, &to, strides, pads, pads));
  must(dnnl_primitive_desc_create(&chosen, &desc, NULL, engine, NULL));
  const dnnl_memory_desc_t *own =
      dnnl_primitive_desc_query_md(chosen, dnnl_query_weights_md, 0);
  must(dnnl_reorder_primitive_desc_create(&reordering, &given, engine, own,
                                          engine, NULL));
  must(dnnl_primitive_create(&convolution, chosen));
  must(dnnl_primitive_create(&reorder, reordering));
  must(dnnl_memory_create(&source, &from, engine, (void *)in));
  must(dnnl_memory_create(&given_weights, &given, engine, (void *)weights));
  must(dnnl_memory_create(&own_weights, own, engine, DNNL_MEMORY_ALLOCATE));
  must(dnnl_memory_create(&result, &to, engine, out));
}

static void convolve(struct layer layer, const float *in, const float *weights,
                     float *out) {
  if (!engine)
    set_up(layer, in, weights, out);
  dnnl_exec_arg_t moved[] = {{DNNL_ARG_FROM, given_weights},
                             {DNNL_ARG_TO, own_weights}};
  dnnl_exec_arg_t operands[] = {{DNNL_ARG_SRC, source},
                                {DNNL_ARG_WEIGHTS, own_weights},
                                {DNNL_ARG_DST, result}};
  must(dnnl_primitive_execute(reorder, stream, 2, moved));
  must(dnnl_primitive_execute(convolution, stream, 3, operands));
  must(dnnl_stream_wait(stream));
}
