# Without cached bytecode, every test and every rank compiles PyTorch anew.
set(bytecode "PYTHONDONTWRITEBYTECODE=;PYTHONPYCACHEPREFIX=${CMAKE_CURRENT_BINARY_DIR}/bytecode")

# Starting PyTorch takes seconds, so the files share a few interpreters. Each goes to the first group
# whose pattern matches its name.
set(pattern_jax jax) # apart, since its threads make a fork unsafe
set(pattern_ranks distributed|ranks|point_batches|testing|manual)
set(pattern_torch torch|gradients)
set(pattern_others .)
file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" test_*.py)
foreach(group jax ranks torch others)
  set(members ${files})
  list(FILTER members INCLUDE REGEX "${pattern_${group}}")
  list(REMOVE_ITEM files ${members})
  list(TRANSFORM members PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
  add_test(NAME python/${group} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run.sh" ${members})
  # The cost starts them first, so that none is left to run alone at the end.
  set_tests_properties(python/${group} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 1800 COST 100
    ENVIRONMENT "GEODET_LIBRARY=$<TARGET_SONAME_FILE:geodet>;GEODET_PROGRAM=$<TARGET_FILE:geodet_program>;${bytecode}")
endforeach()
