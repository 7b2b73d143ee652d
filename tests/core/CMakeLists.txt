add_library(geodet_test_wrapping STATIC wrapping.c)
target_include_directories(geodet_test_wrapping PUBLIC .)
target_link_libraries(geodet_test_wrapping PUBLIC geodet_spi ${CMAKE_DL_LIBS})
geodet_warnings(geodet_test_wrapping)

add_subdirectory(faulty)

foreach(name bad_calls bad_plans compare sized_structs spread too_large workspace)
  geodet_add_test(core.${name} SOURCES ${name}.c LIBRARIES geodet_test_team)
endforeach()
set_tests_properties(core.too_large PROPERTIES TIMEOUT 20)

geodet_add_test(core.check_mode SOURCES check_mode.c
  ENVIRONMENT "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/faulty")

set(directory "${CMAKE_CURRENT_BINARY_DIR}/mock")
geodet_add_plugin(geodet_mock_gpu NAME cuda DIRECTORY "${directory}" SOURCES mock_gpu/mock_gpu.c)
target_link_libraries(geodet_mock_gpu PRIVATE geodet_test_wrapping)
geodet_stage_core(geodet_mock_gpu_stage "${directory}")
geodet_add_test(core.devices SOURCES devices.c ENVIRONMENT "LD_LIBRARY_PATH=${directory}")

# No cuda.so, a file that is no library, and plug-ins that are of no use. The path is relative.
set(directory "${CMAKE_CURRENT_BINARY_DIR}/broken")
file(WRITE "${directory}/geodet/junk.so" "This is not a library.\n")
geodet_add_plugin(geodet_future NAME future DIRECTORY "${directory}" SOURCES empty_plugin.c)
geodet_add_plugin(geodet_empty NAME empty DIRECTORY "${directory}" SOURCES empty_plugin.c)
target_compile_definitions(geodet_future PRIVATE VERSIONS_AHEAD=1)
target_compile_definitions(geodet_empty PRIVATE VERSIONS_AHEAD=0)
foreach(device 0 1)
  geodet_add_plugin(geodet_partial${device} NAME partial${device} DIRECTORY "${directory}"
    SOURCES partial_plugin.c)
  target_compile_definitions(geodet_partial${device} PRIVATE HAS_DEVICE=${device})
  target_link_libraries(geodet_partial${device} PRIVATE geodet_test_wrapping)
endforeach()
geodet_stage_core(geodet_broken_stage "${directory}")
geodet_add_test(core.backends SOURCES backends.c ENVIRONMENT "LD_LIBRARY_PATH=broken")
