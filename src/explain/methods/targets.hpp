#pragma once

// Comes before Highway in kernels that keep vectors in structs and use arithmetic operators.
// Vectors of unknown length allow neither, so those machines take NEON or plain code.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
