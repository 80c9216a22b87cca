#pragma once

// c = a * b, for n by n matrices in row-major order.
void multiply(int n, const float *a, const float *b, float *c);
