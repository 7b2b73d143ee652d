set(headers "${PROJECT_SOURCE_DIR}/api/include")

# add_abi_test(name script ARGUMENT...)
function(add_abi_test name script)
  add_test(NAME abi.${name} COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh" ${ARGN})
  set_tests_properties(abi.${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
    "GEODET_BACKEND=;GEODET_CHECK=;CMAKE=${CMAKE_COMMAND};CC=${CMAKE_C_COMPILER};CFLAGS=${CMAKE_C_FLAGS}")
endfunction()

set(plugins $<TARGET_FILE:geodet_reference> $<TARGET_FILE:geodet_cpu>)
if(TARGET geodet_cuda)
  list(APPEND plugins $<TARGET_FILE:geodet_cuda>)
endif()
add_abi_test(exports exports $<TARGET_FILE:geodet> "${headers}/geodet" ${plugins})
add_abi_test(baseline baseline)
add_abi_test(headers headers "${headers}")
add_abi_test(includes includes "${PROJECT_SOURCE_DIR}")
foreach(way cmake c c++ fortran)
  add_abi_test(installed.${way} installed ${way}
    "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}" "${CMAKE_INSTALL_LIBDIR}")
  set_tests_properties(abi.installed.${way} PROPERTIES RESOURCE_LOCK install)
endforeach()

geodet_find_sources(header_files "${headers}/*.h")
geodet_add_test(abi.struct-sizes SOURCES struct_sizes.c ARGUMENTS ${header_files})
