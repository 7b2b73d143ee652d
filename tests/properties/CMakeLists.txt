geodet_add_test(properties.reference
  SOURCES draw.c neighbourhoods.c points.c polygons.c reductions.c sphere.c
  ARGUMENTS reference 60 LIBRARIES geodet_test_team)
geodet_add_run(properties.cpu test_properties_reference cpu 60)
geodet_add_run(standin.properties test_properties_reference cuda 8
  ENVIRONMENT "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/standin")
if(TARGET geodet_cuda)
  geodet_add_run(gpu.properties test_properties_reference cuda 200 LABELS gpu)
endif()
