#pragma once

constexpr int kTaps = 64;
__constant__ float taps[kTaps];
__device__ float gain;
