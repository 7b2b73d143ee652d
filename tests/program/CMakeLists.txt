add_executable(write_map write_map.c)
target_link_libraries(write_map PRIVATE geodet_test_support)
geodet_warnings(write_map)

add_executable(geodet_without_fits "${PROJECT_SOURCE_DIR}/tools/program/png_missing.c")
target_link_libraries(geodet_without_fits PRIVATE geodet_commands geodet_fits_missing)
geodet_warnings(geodet_without_fits)

add_subdirectory(faulty_schedule)

find_program(GEODET_BASH bash REQUIRED)

# add_program_test(script [BACKEND name] [VARIANT ...] [ARGUMENTS ...]): the script gets all three, and
# the first two are also in the test's name.
function(add_program_test script)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" BACKEND "VARIANT;ARGUMENTS")
  string(JOIN / name program ${script} ${arg_BACKEND} ${arg_VARIANT})
  add_test(NAME ${name} COMMAND "${GEODET_BASH}" "${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh"
           ${arg_BACKEND} ${arg_VARIANT} ${arg_ARGUMENTS})
  set(changes GEODET_BACKEND=unset: GEODET_CHECK=unset:
    "PATH=path_list_prepend:$<TARGET_FILE_DIR:geodet_program>"
    "PATH=path_list_prepend:$<TARGET_FILE_DIR:write_map>")
  # Starting a GPU takes longer than each of these hundreds of small runs.
  if(script MATCHES "^(fits_forms|bad_input|limits|output_files|plot)$")
    list(APPEND changes GEODET_BACKEND=set:reference)
  endif()
  set_tests_properties(${name} PROPERTIES
    SKIP_RETURN_CODE 77 TIMEOUT 600 ENVIRONMENT_MODIFICATION "${changes}")
  if(arg_BACKEND STREQUAL "cuda")
    set_tests_properties(${name} PROPERTIES LABELS gpu)
  endif()
endfunction()

foreach(script bad_input cases command_line fits_forms limits output_files plot progress ranks_options)
  add_program_test(${script})
endforeach()
foreach(script check_mode faulty reports)
  add_program_test(${script} ARGUMENTS "${PROJECT_BINARY_DIR}/faulty")
endforeach()
foreach(backend reference cuda)
  add_program_test(demo BACKEND ${backend})
  
  add_program_test(spectrum_options BACKEND ${backend})
  add_program_test(wmap BACKEND ${backend})
endforeach()
foreach(backend cpu cuda)
  add_program_test(streams BACKEND ${backend} ARGUMENTS "${PROJECT_BINARY_DIR}/faulty")
endforeach()
add_program_test(diff BACKEND reference ARGUMENTS small)
add_program_test(diff BACKEND cpu ARGUMENTS medium points/)
add_program_test(diff BACKEND cuda ARGUMENTS medium)
# Brute force on the room takes minutes on two cores; test_points.py checks a sample of it.
add_program_test(scans BACKEND cpu ARGUMENTS /@samp11 2)
add_program_test(scans BACKEND cuda ARGUMENTS /@ 4)
foreach(ranks 1 2 3 4 5 8)
  add_program_test(diff_ranks BACKEND reference VARIANT threads ${ranks})
  add_program_test(diff_ranks BACKEND reference VARIANT mpi ${ranks})
endforeach()
add_program_test(diff_ranks BACKEND cpu VARIANT threads 4)
add_program_test(diff_ranks BACKEND cpu VARIANT mpi 3)
foreach(ranks 2 3 4)
  add_program_test(diff_ranks BACKEND cuda VARIANT nccl ${ranks})
endforeach()
foreach(ranks 1 5 8)
  add_program_test(diff_ranks BACKEND cuda VARIANT threads ${ranks})
endforeach()
add_program_test(faulty_ranks
  ARGUMENTS "${PROJECT_BINARY_DIR}/faulty" "${PROJECT_BINARY_DIR}/faulty_schedule")
add_program_test(without_fits ARGUMENTS $<TARGET_FILE:geodet_without_fits>)
add_program_test(installed
  ARGUMENTS "${CMAKE_COMMAND}" "${PROJECT_BINARY_DIR}" "${CMAKE_INSTALL_BINDIR}")
