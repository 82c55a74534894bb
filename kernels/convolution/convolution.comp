#version 450
#include "../prelude.inc"

// convolution.toml explains these, and sets them all.
layout(constant_id = 0) const int SIZE = 1;
layout(constant_id = 1) const int GROUP_X = 16;
layout(constant_id = 2) const int GROUP_Y = 8;
layout(constant_id = 3) const int TILE_X = 1;
layout(constant_id = 4) const int TILE_Y = 1;
layout(constant_id = 5) const int INTERLEAVED = 0;
layout(constant_id = 6) const int STAGED = 0;
layout(constant_id = 7) const int PAD = 0;
layout(constant_id = 8) const int UNROLL = 0;
layout(local_size_x_id = 9, local_size_y_id = 10) in;

#include "convolution_sizes.inc"

layout(push_constant) uniform Shape { int height, width; };
layout(binding = 0) readonly buffer Image { float image[]; };
layout(binding = 1) readonly buffer Weights { float weights[]; };
layout(binding = 2) writeonly buffer Result { float result[]; };
shared float stage[STAGE_FLOATS];

void main() {
#include "convolution_body.inc"
}
