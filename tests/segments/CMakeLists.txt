geodet_add_test(segments.exponential SOURCES exponential.c)
geodet_add_test(segments.refusals SOURCES refusals.c)
target_include_directories(test_segments_refusals PRIVATE ../grouping)
target_include_directories(test_segments_exponential PRIVATE ../grouping)

set(standin "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/standin")
geodet_add_test(standin.wrong-offsets SOURCES wrong_offsets.c ENVIRONMENT ${standin})
target_include_directories(test_standin_wrong_offsets PRIVATE ../grouping)
if(TARGET geodet_cuda)
  geodet_add_test(gpu.wrong-offsets SOURCES wrong_offsets.c LABELS gpu)
  target_include_directories(test_gpu_wrong_offsets PRIVATE ../grouping)
endif()

# The small cases are sorted in one launch. These take one, two and three passes.
geodet_add_run(standin.diff-segment-sorts geodet_program diff --backend cuda --require
  segments/max/f32/33000x1/s900/skewed/missing segments/sum/f32/33000x1/s3000/skewed/missing
  segments/mean-gradient/f32/12000x1/s1100000/skewed ENVIRONMENT ${standin})

add_cpu_diff(segments.diff-cpu 3 segments/)
foreach(threads 1 8)
  add_cpu_diff(segments.threads-${threads} ${threads}
    segments/softmax/f32/330000x1/s3000/skewed segments/max/f32/200000x2/s3/random/ties
    grouping/aggregate/f32/1500x16/r3000/c8/w4)
endforeach()
