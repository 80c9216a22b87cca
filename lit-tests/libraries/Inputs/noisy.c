// Linked with --wrap: libraries that work, and leave something in errno.
#include <errno.h>
#include <stddef.h>

void *__real_malloc(size_t);
void __real_free(void *);

void *__wrap_malloc(size_t bytes) { return errno = ENOMEM, __real_malloc(bytes); }
void __wrap_free(void *storage) { __real_free(storage), errno = EINVAL; }
int __wrap_omp_get_max_threads(void) { return errno = ENOENT, 2; }
