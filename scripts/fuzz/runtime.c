// Runs each kernel and its reference on the same guarded memory, and compares all that they did.
//
// Usage: driver [FIRST_KERNEL]. Prints "KERNEL INPUT VERDICT DETAIL" for each input. After a
// fatal signal it exits, since threads or the heap may be damaged.
#define _GNU_SOURCE
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef FUZZ_TABLE_ABOVE
// Each line of `inputs` holds a count of buffers and the `spec` of each, then a count of
// arguments and for each a buffer (or -1) and an offset (or a value).
extern const struct fuzz_kernel {
  void (*call)(int subject, const long *args);
  const char *inputs;
} fuzz_kernels[];
#endif

enum { MAX_BUFFERS = 32, MAX_ARGS = 64, SLOT_BYTES = 4 << 20, MARGIN_BYTES = 512 };
enum { SECONDS_PER_RUN = 20, CANARY = 0xa5 };
enum kind { INTEGERS, REALS, ROW_TABLE, INDICES };
enum fill { ORDINARY, SPECIAL, FEW_VALUES };
enum ending { RETURNED, STOPPED, TRAPPED };

struct buffer {
  union {
    long words[7];
    struct {
      long kind, element_bytes, bytes, at_end;
      union {
        struct { long fill, seed, limit; };
        struct { long target, first_row, row_pitch; };
      };
    };
  } spec;
  // The data touches a guard page on one side, and a margin of canaries on the other.
  unsigned char *slot, *data, *watched, *initial, *expected;
};

struct effects {
  enum ending ending;
  int error_number;
  uint64_t notes;
};

static struct buffer buffers[MAX_BUFFERS];
static long buffer_count, arguments[MAX_ARGS];
static int kernel_number, input_number;
static volatile sig_atomic_t in_subject;
static uint64_t notes;
static int took_fallback;
static sigjmp_buf escape;
static pthread_t main_thread;

void fuzz_note(long value) { notes = (notes + (uint64_t)value + 1) * 0x9e3779b97f4a7c15; }

_Noreturn void fuzz_stop(long value) {
  fuzz_note(value);
  siglongjmp(escape, STOPPED);
}

// Stands in for the trap where the build lets the fallback run on.
void fuzz_fallback(void) { took_fallback = 1; }

static void on_signal(int number) {
  int is_trap = number == SIGILL || number == SIGTRAP;
  if (is_trap && in_subject && pthread_equal(pthread_self(), main_thread))
    siglongjmp(escape, TRAPPED);
  const char *verdict = !in_subject ? "bad-reference" : number == SIGALRM ? "hang" : "crash";
  printf("%d %d %s %s\n", kernel_number, input_number, verdict, strsignal(number));
  fflush(stdout);
  _exit(1);
}

static void catch_signals(void) {
  static char stack[1 << 17];
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_ONSTACK | SA_NODEFER};
  const int caught[] = {SIGILL, SIGTRAP, SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGALRM};
  for (size_t i = 0; i < sizeof caught / sizeof *caught; i++) sigaction(caught[i], &action, NULL);
  main_thread = pthread_self();
}

// Guard, slot, guard, and room for two copies.
static void map_slot(struct buffer *buffer) {
  unsigned char *start = mmap(NULL, 5 * SLOT_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED || mprotect(start + SLOT_BYTES, SLOT_BYTES, PROT_READ | PROT_WRITE) ||
      mprotect(start + 3 * SLOT_BYTES, 2 * SLOT_BYTES, PROT_READ | PROT_WRITE)) {
    perror("cannot map a buffer");
    exit(2);
  }
  buffer->slot = start + SLOT_BYTES;
  buffer->initial = start + 3 * SLOT_BYTES;
  buffer->expected = start + 4 * SLOT_BYTES;
}

static uint64_t next_random(uint64_t *state) {
  uint64_t bits = *state += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  return bits ^ bits >> 27;
}

// Ordinary values have full mantissas, so that any change of order shows in the rounding.
static double random_real(enum fill fill, uint64_t bits) {
  static const double special[] = {NAN, INFINITY, -INFINITY, 1e-40, 0.0, -0.0, -0.0, -0.0};
  static const double few[] = {0.0, -0.0, 1.0, -1.0};
  if (fill == FEW_VALUES) return few[bits & 3];
  if (fill == SPECIAL && (bits & 0x38) == 0) return special[bits & 7];
  return (double)(int64_t)bits * 0x1p-63;
}

static uint64_t random_integer(enum fill fill, uint64_t bits, long bytes) {
  if (fill == FEW_VALUES) return (bits & 3) - 1;
  uint64_t sign_bit = (uint64_t)1 << (8 * bytes - 1);
  if (fill == SPECIAL && (bits & 12) == 0) return (bits & 2 ? sign_bit : 0) - (bits & 1);
  return bits;
}

static void fill_buffer(struct buffer *buffer) {
  long size = buffer->spec.element_bytes;
  uint64_t state = buffer->spec.seed;
  for (long i = 0; i * size < buffer->spec.bytes; i++) {
    uint64_t bits = next_random(&state);
    if (buffer->spec.kind == ROW_TABLE) {
      unsigned char *first = buffers[buffer->spec.target].data + buffer->spec.first_row;
      ((void **)buffer->data)[i] = first + i * buffer->spec.row_pitch;
    } else if (buffer->spec.kind == INDICES) {
      // In any order, or rising by up to three at a time, as the starts of sparse rows do.
      uint64_t index = buffer->spec.fill == ORDINARY ? bits : 2 * i + (bits & 1);
      ((int *)buffer->data)[i] = index % buffer->spec.limit;
    } else if (buffer->spec.kind == INTEGERS) {
      bits = random_integer(buffer->spec.fill, bits, size);
      memcpy(buffer->data + i * size, &bits, size);
    } else if (size == sizeof(float)) {
      ((float *)buffer->data)[i] = random_real(buffer->spec.fill, bits);
    } else {
      ((double *)buffer->data)[i] = random_real(buffer->spec.fill, bits);
    }
  }
}

static long watched_bytes(const struct buffer *buffer) { return buffer->spec.bytes + MARGIN_BYTES; }

// Returns the start of the next line.
static char *set_up(char *text) {
  buffer_count = strtol(text, &text, 10);
  for (struct buffer *buffer = buffers; buffer < buffers + buffer_count; buffer++) {
    for (size_t i = 0; i < sizeof buffer->spec / sizeof(long); i++)
      buffer->spec.words[i] = strtol(text, &text, 10);
    if (!buffer->slot) map_slot(buffer);
    int at_end = buffer->spec.at_end;
    buffer->watched = buffer->slot + (at_end ? SLOT_BYTES - watched_bytes(buffer) : 0);
    buffer->data = buffer->watched + (at_end ? MARGIN_BYTES : 0);
    memset(buffer->watched, CANARY, watched_bytes(buffer));
    fill_buffer(buffer);
    memcpy(buffer->initial, buffer->watched, watched_bytes(buffer));
  }
  for (long i = 0, count = strtol(text, &text, 10); i < count; i++) {
    long buffer = strtol(text, &text, 10);
    arguments[i] = strtol(text, &text, 10) + (buffer < 0 ? 0 : (long)buffers[buffer].data);
  }
  return text + 1;
}

static struct effects run(int subject) {
  enum ending ending;
  notes = took_fallback = 0;
  alarm(SECONDS_PER_RUN);
  switch (sigsetjmp(escape, 0)) {
  case RETURNED:
    in_subject = subject;
    errno = 0;
    fuzz_kernels[kernel_number].call(subject, arguments);
    ending = RETURNED;
    break;
  case STOPPED:
    ending = STOPPED;
    break;
  default:
    ending = TRAPPED;
  }
  in_subject = 0;
  return (struct effects){ending, errno, notes};
}

static double real_at(const unsigned char *cell, long size) {
  return size == sizeof(float) ? *(const float *)cell : *(const double *)cell;
}

// Prints the first cell that differs. Any NaN equals any NaN.
static int report_difference(const struct buffer *buffer) {
  if (!memcmp(buffer->watched, buffer->expected, watched_bytes(buffer))) return 0;
  long size = buffer->spec.element_bytes;
  for (long offset = 0; offset < watched_bytes(buffer); offset += size) {
    const unsigned char *got = buffer->watched + offset, *wanted = buffer->expected + offset;
    int is_real = buffer->spec.kind == REALS;
    if (!memcmp(got, wanted, size)) continue;
    if (is_real && isnan(real_at(got, size)) && isnan(real_at(wanted, size))) continue;
    printf("%d %d differs buffer %td, element %td of %ld: ", kernel_number, input_number,
           buffer - buffers, (got - buffer->data) / size, buffer->spec.bytes / size);
    unsigned long got_bits = 0, wanted_bits = 0;
    memcpy(&got_bits, got, size);
    memcpy(&wanted_bits, wanted, size);
    if (is_real) printf("%.17g instead of %.17g\n", real_at(got, size), real_at(wanted, size));
    else printf("%#lx instead of %#lx\n", got_bits, wanted_bits);
    return 1;
  }
  return 0;
}

static int say(const char *verdict, int agrees) {
  printf("%d %d %s\n", kernel_number, input_number, verdict);
  return agrees;
}

static int agrees_with_reference(void) {
  struct effects wanted = run(0);
  for (struct buffer *buffer = buffers; buffer < buffers + buffer_count; buffer++) {
    memcpy(buffer->expected, buffer->watched, watched_bytes(buffer));
    memcpy(buffer->watched, buffer->initial, watched_bytes(buffer));
  }
  struct effects got = run(1);
  if (got.ending == TRAPPED) return say("trapped", 1);
  if (got.ending != wanted.ending || got.notes != wanted.notes)
    return say("differs in the calls made or the panic message", 0);
  if (got.error_number != wanted.error_number) return say("differs in errno", 0);
  for (long i = 0; i < buffer_count; i++)
    if (report_difference(&buffers[i])) return 0;
  return say(took_fallback ? "same-in-fallback" : "same", 1);
}

int main(int argc, char **argv) {
  int all_agree = 1;
  catch_signals();
  for (kernel_number = argc > 1 ? atoi(argv[1]) : 0; fuzz_kernels[kernel_number].call;
       kernel_number++) {
    char *text = (char *)fuzz_kernels[kernel_number].inputs;
    for (input_number = 0; *text; input_number++) {
      text = set_up(text);
      all_agree &= agrees_with_reference();
    }
  }
  return !all_agree;
}
