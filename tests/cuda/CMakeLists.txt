set(standin_directory "${PROJECT_BINARY_DIR}/standin")
add_subdirectory(standin)
set(standin "LD_LIBRARY_PATH=${standin_directory}")
# Sends every ring through cuFFT, which small grids otherwise never use.
set(through_cufft GEODET_CUDA_SHARED_KB=0)

geodet_add_test(standin.two-devices SOURCES two_devices.c workload.c
  LIBRARIES standin_cuda ENVIRONMENT ${standin} ${through_cufft})
geodet_add_test(standin.refusals SOURCES refusals.c workload.c
  LIBRARIES standin_cuda ENVIRONMENT ${standin})
geodet_add_test(standin.threads SOURCES threads.c workload.c ENVIRONMENT ${standin} ${through_cufft})
geodet_add_test(standin.large-copies SOURCES large_copies.c
  LIBRARIES standin_cuda ENVIRONMENT ${standin})
target_compile_definitions(test_standin_large_copies PRIVATE ON_STANDIN)
geodet_add_test(standin.memory SOURCES memory_bound.c workload.c ENVIRONMENT ${standin})
target_compile_definitions(test_standin_memory PRIVATE LARGEST_NSIDE=64)

geodet_add_test(standin.point-sources SOURCES point_sources.c ARGUMENTS 64 ENVIRONMENT ${standin})

geodet_add_run(standin.spread test_core_spread
  ENVIRONMENT ${standin} GEODET_TEST_ON_CUDA=1 GEODET_CUDA_TENSOR_CORES=0)

# add_largest_tests(PREFIX NSIDE BATCH_NSIDE ELEMENTS [the test's options])
function(add_largest_tests prefix nside batch_nside elements)
  geodet_add_test(${prefix}.largest-map SOURCES largest_map.c sampled_reference.c workload.c
    ARGUMENTS ${nside} LIBRARIES ${CMAKE_DL_LIBS} ${ARGN})
  target_include_directories(test_${prefix}_largest_map PRIVATE "${PROJECT_SOURCE_DIR}/api/spi")
  set_property(TEST ${prefix}.largest-map APPEND PROPERTY
    ENVIRONMENT "REFERENCE_PLUGIN=$<TARGET_FILE:geodet_reference>")
  geodet_add_test(${prefix}.largest-batch SOURCES largest_batch.c workload.c
    ARGUMENTS ${batch_nside} ${elements} ${ARGN})
endfunction()
add_largest_tests(standin 32 4 2000 ENVIRONMENT ${standin})

# The kernels themselves, emulated: those that the stand-in picks, and the others.
function(add_standin_diff name variables)
  geodet_add_run(standin.diff-${name} geodet_program diff --backend cuda --require ${ARGN}
    ENVIRONMENT ${standin} ${variables})
endfunction()
add_standin_diff(small "" --size small)
# Clouds that take the sort several passes.
add_standin_diff(sort "" points/knn/special/3x3100/k2/f32 points/knn/room/1x5001/k2/f64)
# Three ranks on its two devices.
add_standin_diff(ranks OMP_NUM_THREADS=1 --ranks 3 --size small)
add_standin_diff(fallbacks "${through_cufft};GEODET_CUDA_TENSOR_CORES=0" --size small /n5/ /n8/ /n13/)
add_standin_diff(float16-cores GEODET_CUDA_TENSOR_CORES=1 --size small /n8/l16/b17/)
# Samples in rounds, from a given start and among points that are not finite.
add_standin_diff(rounds "" points/farthest/special/2x1500/k2/f64/others)
# Several groups of ring pairs, values that underflow, and longer transforms in shared memory.
add_standin_diff(groups ""
  sphere/synthesis/n160/l200/b1/f64 sphere/adjoint/n160/l200/b1/f64 sphere/adjoint/n70/l60/b3/f32)
# Several tiles of the cubic kernels' degrees, sweeps over several blocks, and orders that settle.
add_standin_diff(long "" sphere/synthesis/gauss16x64/l1200/m5/s2/b1/f64/dense
  sphere/adjoint/gauss600x8/l700/m3/b1/f64 sphere/analysis/n90/l269/m80/b1/f32/idefault)
# With the rows where pairs of floats are hardest pressed: many degrees on the equator.
add_standin_diff(slow-float64 GEODET_CUDA_SLOW_FLOAT64=1 sphere/adjoint/n8/l16000/m1/b1/f32
  sphere/synthesis/gauss16x64/l600/b1/f32 sphere/analysis/n8/l23/s2/b9/f32/idefault)

if(NOT TARGET geodet_cuda)
  return()
endif()
find_package(CUDAToolkit REQUIRED)
geodet_add_run(gpu.machine-code "${CMAKE_CURRENT_SOURCE_DIR}/machine_code.sh"
  "${CUDAToolkit_BIN_DIR}/cuobjdump" $<TARGET_FILE:geodet_cuda> LABELS gpu)
geodet_add_run(gpu.point-sources test_standin_point_sources 1024 LABELS gpu)
geodet_add_run(gpu.threads test_standin_threads LABELS gpu)
geodet_add_run(gpu.threads-cufft test_standin_threads LABELS gpu ENVIRONMENT ${through_cufft})
geodet_add_test(gpu.large-copies SOURCES large_copies.c LABELS gpu)
geodet_add_test(gpu.graphs SOURCES graphs.c workload.c LABELS gpu LIBRARIES CUDA::cudart_static)
geodet_add_run(gpu.graphs-cufft test_gpu_graphs LABELS gpu ENVIRONMENT ${through_cufft})
geodet_add_test(gpu.memory SOURCES memory_bound.c workload.c LABELS gpu)
target_compile_definitions(test_gpu_memory PRIVATE LARGEST_NSIDE=2048)
add_largest_tests(gpu 8192 64 2147483648 LABELS gpu)
set_tests_properties(gpu.largest-map gpu.largest-batch PROPERTIES RUN_SERIAL ON)
geodet_add_run(gpu.spread test_core_spread LABELS gpu ENVIRONMENT GEODET_TEST_ON_CUDA=1)
