// Buffers and the clock, for both drivers.
#include <stdint.h>

_Noreturn void fail(const char *message);
// In seconds.
double now(void);

// Remembers what the outputs hold, for each later reset.
void save_outputs(void);
void reset_outputs(void);
uint64_t hash_outputs(void);
void require_ordinary_outputs(void);
void free_buffers(void);
