geodet_add_test(points.verdicts SOURCES verdicts.c
  ENVIRONMENT "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/faulty")
geodet_add_test(points.devices SOURCES devices.c LIBRARIES standin_cuda
  ENVIRONMENT "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/standin")
