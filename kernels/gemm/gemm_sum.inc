// Adds up the slices of a split product. With no slices, that clears C.

const int element = GLOBAL_ID(0);
if (element < m * n) {
  float sum = 0.0f;
  for (int slice = 0; slice < SLICES; ++slice) sum += slices[slice * m * n + element];
  c[element] = sum;
}
