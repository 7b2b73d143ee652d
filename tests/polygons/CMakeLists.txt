geodet_add_test(polygons.bad-calls SOURCES bad_calls.c scene.c)
geodet_add_test(polygons.devices SOURCES devices.c scene.c LIBRARIES standin_cuda
  ENVIRONMENT "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/standin")
if(TARGET geodet_cuda)
  geodet_add_test(gpu.polygons SOURCES gpu.c scene.c LABELS gpu)
endif()

add_test(NAME polygons.diff-cpu
  COMMAND geodet_program diff --backend cpu --require polygons/ quadtree/ graph/)
set_tests_properties(polygons.diff-cpu PROPERTIES ENVIRONMENT GEODET_CHECK=)

geodet_add_test(polygons.from-leaves SOURCES from_leaves.c LIBRARIES geodet_cases ARGUMENTS cpu)
geodet_add_test(gpu.from-leaves SOURCES from_leaves.c LIBRARIES geodet_cases ARGUMENTS cuda LABELS gpu)
