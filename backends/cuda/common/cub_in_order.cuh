// CUB, with each kernel starting only after the one before it has ended. Include CUB through here.
//
// CUB overlaps some of its kernels by programmatic dependent launch. In 2.8 to 3.0.1 that made its
// merge sort race (NVIDIA/cccl 5297), and code compiled for an older GPU lacks the wait altogether
// (NVIDIA/cccl 9134). CUB's own switch has another form in each version, and some ignore it, so the
// request is disarmed under the runtime's names, which do not change.
#pragma once

#include "launch.cuh" // first, so that the runtime and our own launches keep the real names

#ifdef CUB_VERSION
#error "CUB was included before cub_in_order.cuh"
#endif

// NOLINTBEGIN(readability-identifier-naming)
#define cudaLaunchAttributeProgrammaticStreamSerialization cudaLaunchAttributeIgnore
#define cudaTriggerProgrammaticLaunchCompletion() static_cast<void>(0)
// NOLINTEND(readability-identifier-naming)
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#undef cudaLaunchAttributeProgrammaticStreamSerialization
#undef cudaTriggerProgrammaticLaunchCompletion
