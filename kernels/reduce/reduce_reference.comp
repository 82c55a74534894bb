#version 450
#include "reduce_reference.inc"
