# The program as an archive, from which the linker has no need to take main.
get_target_property(format_libraries geodet_program LINK_LIBRARIES)
get_target_property(command_libraries geodet_commands LINK_LIBRARIES)
list(REMOVE_ITEM format_libraries geodet_commands)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(ZLIB QUIET)
find_package(PNG QUIET)
add_library(geodet_fuzzed_program STATIC
  $<TARGET_OBJECTS:geodet_program> $<TARGET_OBJECTS:geodet_commands>)
set_target_properties(geodet_fuzzed_program PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(geodet_fuzzed_program INTERFACE ${command_libraries} ${format_libraries})

# The target fuzz_NAME. Only with GEODET_SANITIZE=fuzz does it have libFuzzer; otherwise it is a test
# that replays the seeds and RUNS inputs more. The linker diverts the functions named by WRAP.
function(add_fuzz_target name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" RUNS "SOURCES;LIBRARIES;WRAP")
  add_executable(fuzz_${name} ${name}.c harness.c ${arg_SOURCES})
  target_link_libraries(fuzz_${name} PRIVATE geodet_test_support ${arg_LIBRARIES})
  geodet_warnings(fuzz_${name})
  foreach(function exit ${arg_WRAP})
    target_link_options(fuzz_${name} PRIVATE LINKER:--wrap=${function})
  endforeach()
  if(GEODET_SANITIZE STREQUAL fuzz)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    return()
  endif()
  target_sources(fuzz_${name} PRIVATE replay.c)
  file(GLOB seeds seeds/${name}.txt)
  if(geodet_fuzzed_program IN_LIST arg_LIBRARIES)
    set(no_leak_check LSAN_OPTIONS=detect_leaks=0)
  endif()
  geodet_add_run(fuzz.${name} fuzz_${name} ${arg_RUNS} ${seeds} TIMEOUT 300 ENVIRONMENT ${no_leak_check})
endfunction()

add_fuzz_target(arguments RUNS 10000 SOURCES spoil.c LIBRARIES geodet_test_intercept)
add_fuzz_target(variables RUNS 1000)
add_fuzz_target(case_names RUNS 3000 LIBRARIES geodet_fuzzed_program)
add_fuzz_target(command_line RUNS 300 LIBRARIES geodet_fuzzed_program
  WRAP cases_select map_file_open output_commit session_start target_start)
if(TARGET geodet_fits)
  add_fuzz_target(fits RUNS 1000 LIBRARIES geodet_fuzzed_program
    WRAP geodet_array_allocate output_commit)
endif()

if(NOT GEODET_SANITIZE)
  geodet_add_run(standin.fuzz-variables fuzz_variables 1000 "${CMAKE_CURRENT_SOURCE_DIR}/seeds/variables.txt"
    ENVIRONMENT "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/standin")
endif()
