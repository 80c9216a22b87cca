// debug-printing shows the address and the value of each load and store.
// RUN: %to-ssa %s | %regenerate -polly-codegen-add-debug-printing | lli | FileCheck %s

// CHECK:      Load from 0x[[#%x,FROM:]]: 7
// CHECK-NEXT: Store to 0x[[#%x,TO:]]: 3.5
// CHECK-NEXT: Load from 0x[[#FROM+4]]: -2
// CHECK-NEXT: Store to 0x[[#TO+8]]: -1.0
// CHECK-NEXT: arrays at 0x[[#FROM]] and 0x[[#TO]]

int printf(const char *, ...);
int from[] = {7, -2};
double to[2];

int main(void) {
  for (long i = 0; i < 2; i++)
    to[i] = from[i] / 2.0;
  printf("arrays at %p and %p\n", from, to);
}
