# A program that links this has its calls of the library, and the cases', go through its own hooks.
file(GLOB headers "${PROJECT_SOURCE_DIR}/api/include/geodet/*.h")
set(diversions "${CMAKE_CURRENT_BINARY_DIR}/diversions.txt")
add_custom_command(OUTPUT wrappers.c "${diversions}" DEPENDS wrappers.awk ${headers} VERBATIM
  COMMAND "${CMAKE_C_COMPILER}" -E -P -I "${PROJECT_SOURCE_DIR}/api/include" -o declarations.txt
          "${PROJECT_SOURCE_DIR}/api/include/geodet/geodet.h"
  COMMAND awk -f "${CMAKE_CURRENT_SOURCE_DIR}/wrappers.awk" declarations.txt)
add_library(geodet_test_intercept STATIC intercept.c sample.c "${CMAKE_CURRENT_BINARY_DIR}/wrappers.c")
target_include_directories(geodet_test_intercept PUBLIC .)
target_link_libraries(geodet_test_intercept PUBLIC geodet_test_support geodet_cases)
target_link_options(geodet_test_intercept INTERFACE "-Wl,@${diversions}")
geodet_warnings(geodet_test_intercept)
