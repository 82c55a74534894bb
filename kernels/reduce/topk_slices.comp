#version 450
#include "topk_slices.inc"
