add_library(geodet_test_suite STATIC suite.c worker.c)
target_link_libraries(geodet_test_suite PUBLIC geodet_test_intercept geodet_test_team)
geodet_warnings(geodet_test_suite)

# Every program that links the stand-in needs this, or a real driver on the path would replace it.
set(standin "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/standin")
set(through_cufft GEODET_CUDA_SHARED_KB=0)
# What a thread has freed and cached counts as in use, as does a new thread's arena.
set(uncached_heap GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.arena_max=1)
if(TARGET geodet_cuda)
  find_package(CUDAToolkit REQUIRED)
endif()

# On the stand-in, and on a GPU both with the default kernels and with every ring through cuFFT.
function(add_endurance_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "STANDIN;GPU;CUFFT" "")
  string(MAKE_C_IDENTIFIER ${name} stem)
  geodet_add_test(standin.${name} SOURCES ${stem}.c memory_use.c ARGUMENTS ${arg_STANDIN}
    LIBRARIES geodet_test_suite standin_cuda
    ENVIRONMENT ${standin} ${through_cufft} ${uncached_heap})
  target_compile_definitions(test_standin_${stem} PRIVATE ON_STANDIN)
  if(NOT TARGET geodet_cuda)
    return()
  endif()
  geodet_add_test(gpu.${name} SOURCES ${stem}.c memory_use.c ARGUMENTS ${arg_GPU} LABELS gpu
    LIBRARIES geodet_test_suite CUDA::cudart_static)
  geodet_add_run(gpu.${name}-cufft test_gpu_${stem} ${arg_CUFFT} LABELS gpu ENVIRONMENT ${through_cufft})
  # A GPU's free memory depends on every process.
  set_tests_properties(gpu.${name} gpu.${name}-cufft PROPERTIES RUN_SERIAL ON)
endfunction()

add_endurance_test(soak STANDIN 1000 GPU 10000 CUFFT 2000)
add_endurance_test(cycles STANDIN 50 GPU 1000 CUFFT 100)
add_endurance_test(full-device)
add_endurance_test(exit)

# Past 32 threads in all, LLVM 14's OpenMP replaces a table that starting threads still read.
geodet_add_run(soak.cpu test_standin_soak 1600 cpu
  ENVIRONMENT ${standin} ${uncached_heap} OMP_NUM_THREADS=6 OMP_WAIT_POLICY=passive)
if(GEODET_SANITIZE)
  geodet_add_run(soak.reference test_standin_soak 1600 reference ENVIRONMENT ${standin})
  geodet_add_run(sanitized.diff geodet_program diff --backend cpu --size small)
  geodet_add_run(sanitized.ranks geodet_program diff --backend reference --size small --ranks 3)
endif()

if(TARGET geodet_cuda)
  geodet_add_test(gpu.destroying SOURCES destroying.c memory_use.c LABELS gpu
    LIBRARIES geodet_test_suite CUDA::cudart_static ENVIRONMENT ${through_cufft})
endif()

add_executable(test_faults_nth nth.c cuda_fault.c heap.c transport_fault.c ../ranks/mailbox.c)
target_link_libraries(test_faults_nth PRIVATE geodet_test_suite standin_cuda ${CMAKE_DL_LIBS})
geodet_warnings(test_faults_nth)
if(GEODET_SANITIZE)
  # It runs before the sanitizer has started.
  set_source_files_properties(heap.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
endif()

# Of a case on the reference, in seconds. The larger takes the back ends' paths for many rows.
set(cost_tiny 3e-6)
set(cost_small 3e-5)

# With one OpenMP thread, every allocation is the caller's. A cached stack would keep some. A heap
# that keeps its pages saves most of the time.
function(add_nth_test fault backend arrays check_every size)
  set(name faults.${fault}-${backend}-${arrays}-check${check_every}-${size})
  set(variables ${standin} OMP_NUM_THREADS=1 GLIBC_TUNABLES=glibc.pthread.stack_cache_size=0
    MALLOC_MMAP_THRESHOLD_=16777216 MALLOC_TRIM_THRESHOLD_=268435456)
  if(backend STREQUAL cuda OR arrays STREQUAL gpu)
    set(name standin.${name})
    list(APPEND variables ${ARGN})
  endif()
  geodet_add_run(${name} test_faults_nth ${fault} ${backend} ${arrays} ${check_every} ${cost_${size}}
    ENVIRONMENT ${variables} TIMEOUT 300)
endfunction()

add_nth_test(allocation reference host 0 tiny)
add_nth_test(allocation cpu host 1 tiny)
add_nth_test(allocation cpu host 0 small)
add_nth_test(allocation cuda gpu 0 tiny ${through_cufft})
add_nth_test(allocation cuda host 0 tiny)
add_nth_test(allocation cpu gpu 0 tiny)
add_nth_test(cuda cuda gpu 0 tiny ${through_cufft})
add_nth_test(cuda cuda gpu 0 small)
add_nth_test(cuda cuda host 0 tiny)
add_nth_test(cuda cpu gpu 1 tiny)
add_nth_test(transport reference host 0 tiny)
add_nth_test(transport cpu host 1 tiny)
add_nth_test(transport cuda gpu 0 tiny)

# Large blocks then go back to the kernel when they are freed, and leave no room under the cap.
set(mapped_blocks GLIBC_TUNABLES=glibc.malloc.mmap_threshold=65536)
geodet_add_test(faults.capped-reference SOURCES capped.c ARGUMENTS reference
  ENVIRONMENT ${mapped_blocks})
geodet_add_run(faults.capped-cpu test_faults_capped_reference cpu ENVIRONMENT ${mapped_blocks})

set(directory "${PROJECT_SOURCE_DIR}/backends/transport/nccl")
geodet_add_test(faults.nccl-calls LIBRARIES geodet_spi ${CMAKE_DL_LIBS}
  SOURCES nccl_calls.c "${directory}/library.c" "${directory}/link.c" "${directory}/transport.c")
target_include_directories(test_faults_nccl_calls PRIVATE "${directory}")
target_link_options(test_faults_nccl_calls PRIVATE LINKER:--wrap=nccl_load)
