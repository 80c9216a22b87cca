// Each piece of advice is followed, and the nest is then optimized with the default options.
// DEFINE: %{compile} = %clang -O2 -fopenmp -Rpass=polly-rs -Rpass-missed=polly-rs -fno-caret-diagnostics -S -emit-llvm -o %t.ll %s
// RUN: %{compile} 2>&1 | sort -t: -k2n | FileCheck %s --implicit-check-not=': optimized'
// RUN: %{compile} -DFOLLOW 2>&1 | FileCheck %s --check-prefix=FOLLOWED --implicit-check-not=remark:
// FOLLOWED-COUNT-25: remark: optimized

#ifdef FOLLOW
#define BEFORE(...)
#define AFTER(...) __VA_ARGS__
#else
#define BEFORE(...) __VA_ARGS__
#define AFTER(...)
#endif
#define MATRICES long n, float *restrict c, float *a, float *b
#define LOOP(i) for (long i = 0; i < n; i++)
#define TERM c[i * n + j] += a[i * n + k] * b[k * n + j]

// CHECK: the function is marked optnone
BEFORE(__attribute__((optnone))) void unoptimized(MATRICES) { LOOP(i) LOOP(j) LOOP(k) TERM; }

// CHECK: observes the floating-point environment; move the loop out of the strict code
void strict(MATRICES) { BEFORE(_Pragma("STDC FENV_ACCESS ON")) LOOP(i) LOOP(j) LOOP(k) TERM; }

// CHECK: the call to 'weight' may have side effects; let it be inlined, mark it const and nothrow
AFTER(__attribute__((const, nothrow))) float weight(long);
void marked(MATRICES) { LOOP(i) LOOP(j) LOOP(k) TERM * weight(n); }

// CHECK: the call to 'add' may have side effects; let it be inlined
BEFORE(__attribute__((noinline))) static void add(float *to, float value) { *to += value; }
void inlined(MATRICES) { LOOP(i) LOOP(j) LOOP(k) add(c + i * n + j, a[i * n + k] * b[k * n + j]); }

// CHECK: a variable-length array {{.*}}; declare it before the loop
__attribute__((const, nothrow)) float weight_at(float *);
#define THROUGH(row) LOOP(j) c[j * n + i] = a[j * n + i] * weight_at(row);
void on_the_stack(MATRICES) { AFTER(float row[n];) LOOP(i) { BEFORE(float row[n];) THROUGH(row) } }

// CHECK: memory is allocated or freed inside the loop; allocate it once, before the loop
#define ROW float *row = __builtin_malloc(4 * n);
#define FREE __builtin_free(row);
void on_the_heap(MATRICES) { AFTER(ROW) LOOP(i) { BEFORE(ROW) THROUGH(row) BEFORE(FREE) } AFTER(FREE) }

// CHECK: an OpenMP directive starts or joins threads inside the loop; put the directive on the outermost loop
#define PARALLEL _Pragma("omp parallel for")
void threads(MATRICES) { AFTER(PARALLEL) LOOP(i) LOOP(j) { BEFORE(PARALLEL) LOOP(k) c[i * n + k] += a[j * n + i] * b[k * n + j]; } }

// CHECK: a volatile or atomic access must keep its place; work on a plain local copy
void device(MATRICES, volatile float *scale) { AFTER(float copy = *scale;) LOOP(i) LOOP(j) LOOP(k) TERM * BEFORE(*scale) AFTER(copy); }

// CHECK: an alloca takes stack space inside the loop
#define ON_STACK float *row = __builtin_alloca(4 * n);
void allocated(MATRICES) { AFTER(ON_STACK) LOOP(i) { BEFORE(ON_STACK) THROUGH(row) } }

// CHECK: by a computed or asm goto; use a plain for or while loop
void jumping(MATRICES) { LOOP(i) LOOP(j) LOOP(k) { BEFORE(asm goto("" :::: skip);) TERM; skip:; } }

// CHECK: the number of iterations is not an affine function {{.*}} count in constant steps
void doubling(MATRICES) { LOOP(i) for (long j = 1; j < n; BEFORE(j *= 2) AFTER(j++)) LOOP(k) TERM; }

// CHECK: nothing in the loop can end it once it runs; give it a bound
void endless(MATRICES) { for (long i = 0; AFTER(i < 1000); i++) for (long j = 0; j < 1000; j++) c[j * 1000 + i] = a[j * 1000 + i]; }

// CHECK: (unsupported): a branch on data guards a loop; move the condition into the innermost loop
#define IF_SMALL if (c[i * n + j] < 9)
void guarded(MATRICES) { LOOP(i) LOOP(j) BEFORE(IF_SMALL) LOOP(k) AFTER(IF_SMALL) TERM; }

// CHECK: (unsupported): {{.*}} in a loop of its own
#define CHECK_CELL if (c[i * n + j] < 0) __builtin_abort();
void checked(MATRICES) { LOOP(i) LOOP(j) LOOP(k) { TERM; BEFORE(CHECK_CELL) } AFTER(for (long i = 0, j = 0; j < n * n; j++) CHECK_CELL) }

// CHECK: a pointer is chosen or followed inside the loop; index one array
void chosen(MATRICES, float *d) { LOOP(i) LOOP(j) LOOP(k) c[i * n + j] += BEFORE((a[i * n + k] < 0 ? b : d)) AFTER(b)[k * n + j]; }

// CHECK: the loop may write a bound or pointer that it also loads; copy that to a local variable
void overwritten(long n, long *restrict c, long *a) { LOOP(i) LOOP(j) for (long k = 0; k < BEFORE(*c) AFTER(n); k++) c[k * n + j] += a[k * n + i]; }

// CHECK: may overlap another one; declare the pointers restrict
void gathered(long n, float *AFTER(restrict) c, float *AFTER(restrict) a, int *AFTER(restrict) where) { LOOP(i) LOOP(j) c[j * n + i] = a[where[j * n + i]]; }

// CHECK: whenever the loop runs {{.*}} move the call out of the loop
#define GREET __builtin_printf("starting");
void loud(MATRICES) { AFTER(GREET) LOOP(i) LOOP(j) LOOP(k) { BEFORE(if (k == n / 2) GREET) TERM; } }

// Only sizes that are too small to gain would get past this call.
// CHECK: whenever the loop runs long enough to gain
void early(MATRICES) { AFTER(GREET) LOOP(i) LOOP(j) LOOP(k) { BEFORE(if (k == 5) GREET) TERM; } }

// CHECK: a subscript is not an affine function {{.*}} index with sums of counters times invariant strides
void ragged(MATRICES, long *lengths) { LOOP(i) { __builtin_memset(b + i * n, 0, 4 * BEFORE(lengths[i]) AFTER(n)); LOOP(j) c[j * n + i] += a[j * n + i]; } }

// CHECK: cannot safely be loaded before the loop; copy it to a local variable there
void sometimes(MATRICES, float **table) { AFTER(float *copy = *table;) LOOP(i) LOOP(j) if (a[j * n + i] > 0) c[j * n + i] = BEFORE((*table)) AFTER(copy)[j * n + i]; }

// CHECK: the loop is left for several places; let each break or return lead to the code right after it
#define STOP BEFORE(return) AFTER(break)
void left(MATRICES, long last) { LOOP(i) { if (i == last) STOP; LOOP(j) c[j * n + i] += a[j * n + i]; } GREET }

// CHECK: a branch tests data that the loop also writes, {{.*}}; test a copy that was made before the loop
void skipping(MATRICES, float *copy) { LOOP(i) LOOP(j) if (BEFORE(c) AFTER(copy)[i * n + j] != 0) LOOP(k) c[i * n + k] += a[i * n + j] * b[j * n + k]; }

// CHECK: whether an inner loop runs is not an affine function {{.*}} use only sums of counters
void folded(MATRICES) { LOOP(i) LOOP(j) if (BEFORE(i * j) AFTER(i + j) < n) LOOP(k) TERM; }

// CHECK: nor can a question about the frame or the thread; take it out of the loop
typedef __attribute__((address_space(256))) float far_float;
void far(MATRICES, far_float *scale) { AFTER(float copy = *scale;) LOOP(i) LOOP(j) LOOP(k) TERM * BEFORE(scale[k]) AFTER(copy); }
