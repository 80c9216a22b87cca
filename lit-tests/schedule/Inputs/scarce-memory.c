// Linked with --wrap=malloc: an allocator that sets errno, and fails on request.
#include <errno.h>
#include <stddef.h>

int out_of_memory, allocations;
void *__real_malloc(size_t);

void *__wrap_malloc(size_t bytes) {
  allocations++;
  errno = ENOMEM;
  return out_of_memory ? NULL : __real_malloc(bytes);
}
