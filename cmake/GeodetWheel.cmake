# What tools/wheel adds to a wheel, beside the libraries that auditwheel copies in.

if(GEODET_WHEEL_LICENCES)
  install(DIRECTORY "${GEODET_WHEEL_LICENCES}/" DESTINATION "${SKBUILD_METADATA_DIR}/licenses/bundled")
endif()

# auditwheel would rename it. Under its own name, a process that has PyTorch loads only one copy,
# where two would each keep a team of threads spinning.
if(GEODET_WHEEL_OPENMP)
  file(REAL_PATH "${GEODET_WHEEL_OPENMP}" library)
  cmake_path(GET GEODET_WHEEL_OPENMP FILENAME soname)
  install(FILES "${library}" DESTINATION "${CMAKE_INSTALL_LIBDIR}" RENAME ${soname})
  set_property(TARGET geodet_reference geodet_cpu APPEND PROPERTY INSTALL_RPATH "$ORIGIN/..")
endif()
