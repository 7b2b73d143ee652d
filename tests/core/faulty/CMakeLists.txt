add_library(geodet_test_faults STATIC faults.c)
target_include_directories(geodet_test_faults PUBLIC .)
target_link_libraries(geodet_test_faults PUBLIC geodet_spi)
geodet_warnings(geodet_test_faults)

set(directory "${PROJECT_BINARY_DIR}/faulty")
geodet_add_plugin(geodet_faulty NAME faulty DIRECTORY "${directory}"
  SOURCES faulty.c points.c ranks.c)
target_link_libraries(geodet_faulty PRIVATE geodet_test_faults geodet_test_wrapping)
geodet_stage_core(geodet_faulty_stage "${directory}")
add_dependencies(geodet_faulty geodet_faulty_stage)
