#include "../prelude.inc"
#include "convolution_sizes.inc"

__kernel __attribute__((reqd_work_group_size(GROUP_X, GROUP_Y, 1)))
void convolution(int height, int width, __global const float* restrict image,
                 __constant float* restrict weights, __global float* restrict result) {
  __local float stage[STAGE_FLOATS];
#include "convolution_body.inc"
}
