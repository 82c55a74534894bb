#version 450
#include "topk_kernel.inc"
