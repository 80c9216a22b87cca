// A nest that the plugin takes with its default options, for tests of what surrounds a nest.
#pragma once

#define PRODUCT(n, c, a, b)                                                                        \
  for (int i = 0; i < (n); i++)                                                                    \
    for (int j = 0; j < (n); j++)                                                                  \
      for (int k = 0; k < (n); k++)                                                                \
        (c)[i][j] += (a)[i][k] * (b)[k][j];
