// y = 1e-9 * x in two launches, with a fault for each MODE above 1. Mode 1 rounds differently.
if (i < n) {
#if PASS == 0
  staged[i] = x[i];
#if MODE == 2
  if (i == 0) x[7] = 2.0f;
#elif MODE == 3
  if (i == 0) staged[n] = 2.0f;
#endif
#else
#if MODE == 1
  y[i] = staged[i] * 1.000001e-9f;
#elif MODE == 4
  if (i != 9) y[i] = staged[i] * 1e-9f;
#elif MODE == 5
  y[i] = staged[i] * (i == n - 1 ? 1.1e-9f : 1e-9f);
#else
  y[i] = staged[i] * 1e-9f;
#endif
#if MODE == 6
  if (i == 0) y[n] = 2.0f;
#elif MODE == 7
  this does not compile;
#endif
#endif
}
