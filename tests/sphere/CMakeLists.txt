geodet_add_test(sphere.fields SOURCES fields.c ARGUMENTS reference)
geodet_add_run(standin.fields test_sphere_fields cuda
  ENVIRONMENT "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/standin")
geodet_add_run(gpu.fields test_sphere_fields cuda LABELS gpu)
geodet_add_test(sphere.resampling-refusals SOURCES resampling_refusals.c)
geodet_add_test(cpu.magnitudes SOURCES magnitudes.c ARGUMENTS cpu 96 1 1e37)
geodet_add_run(cpu.magnitudes-batch test_cpu_magnitudes cpu 96 16 1e33)
geodet_add_run(standin.magnitudes test_cpu_magnitudes cuda 12 1 1e33
  ENVIRONMENT "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/standin")
geodet_add_run(gpu.magnitudes test_cpu_magnitudes cuda 1024 1 1e31 LABELS gpu)
geodet_add_run(gpu.magnitudes-batch test_cpu_magnitudes cuda 256 16 1e33 LABELS gpu)
geodet_add_test(standin.latlon-pixels SOURCES latlon_pixels.c LIBRARIES standin_cuda
  ENVIRONMENT "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/standin")

set(core "${PROJECT_SOURCE_DIR}/api/src")
geodet_add_test(sphere.pairs-of-doubles LIBRARIES geodet_spi SOURCES pairs_of_doubles.c
  "${core}/sphere/healpix.c" "${core}/sphere/latitudes.c" "${core}/sphere/ring_weights.c")
target_include_directories(test_sphere_pairs_of_doubles PRIVATE "${core}")
target_compile_definitions(test_sphere_pairs_of_doubles PRIVATE GEODET_PAIRS_OF_DOUBLES)
