set(environment "CMAKE=${CMAKE_COMMAND}" "VERSION=${PROJECT_VERSION}"
  "FFTW_INCLUDE_DIR=${GEODET_FFTW_INCLUDE_DIR}")
foreach(script architectures git_url manylinux no_fftw wheel)
  add_test(NAME install/${script}
           COMMAND "${GEODET_BASH}" "${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh")
  set_tests_properties(install/${script} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600
    ENVIRONMENT "${environment}")
endforeach()
