# Without cached bytecode, every test and every rank compiles PyTorch anew.
set(bytecode "PYTHONDONTWRITEBYTECODE=;PYTHONPYCACHEPREFIX=${CMAKE_CURRENT_BINARY_DIR}/bytecode")

# One test for each file, so that CTest runs them side by side.
file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
  string(REGEX REPLACE "^.*/test_([^/]*)\\.py$" "python/\\1" name "${file}")
  add_test(NAME ${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run.sh" "${file}")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900
    ENVIRONMENT "GEODET_LIBRARY=$<TARGET_SONAME_FILE:geodet>;GEODET_PROGRAM=$<TARGET_FILE:geodet_program>;${bytecode}")
endforeach()
