// The OpenMP runtime, as it is after a wait that the kernel cut short.
#include <errno.h>

void __real_GOMP_parallel(void (*work)(void *), void *data, unsigned threads, unsigned flags);

void __wrap_GOMP_parallel(void (*work)(void *), void *data, unsigned threads, unsigned flags) {
  __real_GOMP_parallel(work, data, threads, flags);
  errno = EAGAIN;
}
