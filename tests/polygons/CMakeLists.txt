geodet_add_test(polygons.bad-calls SOURCES bad_calls.c scene.c)
geodet_add_test(polygons.devices SOURCES devices.c scene.c LIBRARIES standin_cuda
  ENVIRONMENT "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/standin")
if(TARGET geodet_cuda)
  geodet_add_test(gpu.polygons SOURCES gpu.c scene.c LABELS gpu)
endif()

geodet_add_run(polygons.diff-cpu geodet_program diff --backend cpu --require polygons/ quadtree/ graph/)

geodet_add_test(polygons.from-leaves SOURCES from_leaves.c LIBRARIES geodet_cases ARGUMENTS cpu)
geodet_add_run(gpu.from-leaves test_polygons_from_leaves cuda LABELS gpu)
