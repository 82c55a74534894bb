#version 450
#include "reduce_kernel.inc"
