geodet_add_test(sphere.fields SOURCES fields.c ARGUMENTS reference)
geodet_add_test(standin.fields SOURCES fields.c ARGUMENTS cuda
  ENVIRONMENT "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/standin")
geodet_add_test(gpu.fields SOURCES fields.c ARGUMENTS cuda LABELS gpu)
