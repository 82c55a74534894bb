#version 450
#include "reduce_slices.inc"
