geodet_add_test(points.verdicts SOURCES verdicts.c
  ENVIRONMENT "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/faulty")
geodet_add_test(points.devices SOURCES devices.c LIBRARIES standin_cuda
  ENVIRONMENT "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/standin")
geodet_add_test(points.captured SOURCES captured.c LIBRARIES standin_cuda
  ENVIRONMENT "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/standin")

geodet_add_test(points.refusals SOURCES refusals.c)
geodet_add_test(points.rules SOURCES rules.c ARGUMENTS reference)
target_include_directories(test_points_refusals PRIVATE ../grouping)
target_include_directories(test_points_rules PRIVATE ../grouping)
geodet_add_run(points.rules-cpu test_points_rules cpu)
geodet_add_run(standin.point-rules test_points_rules cuda
  ENVIRONMENT "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/standin")
if(TARGET geodet_cuda)
  geodet_add_run(gpu.point-rules test_points_rules cuda LABELS gpu)
endif()
geodet_add_test(points.huge-counts SOURCES huge_counts.c)

# Work that the threads share within one cloud.
foreach(threads 1 7)
  add_cpu_diff(points.threads-${threads} ${threads} points/farthest/twins/1x12000/k200/f32/d12
    points/voxels/special/3x40000/f32/r300/ragged points/knn/twins/1x900/k9/f32/d12)
endforeach()
