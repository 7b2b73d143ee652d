# The core's own objects, with a faulty schedule wrapped around the real one.
set(directory "${PROJECT_BINARY_DIR}/faulty_schedule")
set(real "${PROJECT_SOURCE_DIR}/api/src/ranks/schedule.c")
add_library(geodet_faulty_core SHARED schedule.c "${real}"
  "$<FILTER:$<TARGET_OBJECTS:geodet>,EXCLUDE,/ranks/schedule[.]c[.]o$>")
set_source_files_properties("${real}" PROPERTIES COMPILE_DEFINITIONS schedule_run=right_schedule_run)
target_include_directories(geodet_faulty_core PRIVATE "${PROJECT_SOURCE_DIR}/api/src")
target_link_libraries(geodet_faulty_core PRIVATE geodet_test_faults
  m ${CMAKE_DL_LIBS} Threads::Threads)
target_link_options(geodet_faulty_core PRIVATE
  "LINKER:--version-script=${PROJECT_SOURCE_DIR}/api/geodet.map" LINKER:--no-undefined)
set_target_properties(geodet_faulty_core PROPERTIES
  OUTPUT_NAME geodet SOVERSION ${PROJECT_VERSION_MAJOR} LIBRARY_OUTPUT_DIRECTORY "${directory}")
geodet_warnings(geodet_faulty_core)
add_dependencies(geodet_faulty_core geodet)
file(MAKE_DIRECTORY "${directory}")
file(CREATE_LINK "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/geodet" "${directory}/geodet" SYMBOLIC)
