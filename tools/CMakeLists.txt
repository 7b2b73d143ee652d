# The table of cases, and what it needs of the program. The tests' digests use it too.
geodet_find_sources(cases cases/*.c support/*.c)
add_library(geodet_cases STATIC ${cases})
target_include_directories(geodet_cases PUBLIC .)
target_link_libraries(geodet_cases PUBLIC geodet m Threads::Threads ${CMAKE_DL_LIBS})
geodet_warnings(geodet_cases)

# The rest of the program but its FITS and PNG code, so that the tests can link it without those.
add_library(geodet_commands OBJECT
  program/bench.c program/contention.c program/diff.c program/formats.c program/info.c
  program/main.c program/output.c program/speeds.c
  program/drawing.c program/font.c sphere/colour_bar.c sphere/colour_limits.c sphere/ticks.c
  ranks/launcher.c ranks/picture.c ranks/session.c ranks/summary.c
  run/child.c run/run.c run/tally.c
  sphere/angle.c sphere/corrections.c sphere/dipole.c sphere/pixel_window.c sphere/spectrum_output.c
  sphere/demo.c sphere/estimate.c sphere/map_options.c sphere/mollweide.c sphere/plot.c sphere/reorder.c
  sphere/sky.c sphere/smooth.c sphere/spectrum.c sphere/view.c)
target_link_libraries(geodet_commands PUBLIC geodet_cases)
find_package(OpenMP REQUIRED COMPONENTS C)
target_link_libraries(geodet_commands PRIVATE OpenMP::OpenMP_C)
# It measures the rate of fused multiply-adds.
set_source_files_properties(program/speeds.c PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
geodet_warnings(geodet_commands)

add_executable(geodet_program)
target_link_libraries(geodet_program PRIVATE geodet_commands)
geodet_warnings(geodet_program)

if(TARGET geodet_mpi)
  find_package(MPI REQUIRED QUIET COMPONENTS C)
  add_library(geodet_program_mpi MODULE ranks/mpi_module.c)
  target_link_libraries(geodet_program_mpi PRIVATE MPI::MPI_C)
  geodet_warnings(geodet_program_mpi)
  set_target_properties(geodet_program_mpi PROPERTIES
    PREFIX "" OUTPUT_NAME mpi INSTALL_RPATH_USE_LINK_PATH ON
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/geodet/program")
  install(TARGETS geodet_program_mpi LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}/geodet/program")
endif()

# `geodet run` puts these on Python's path.
set(startup "${PROJECT_SOURCE_DIR}/api/python/startup")
foreach(name sitecustomize.py _geodet_startup.py)
  configure_file("${startup}/${name}" "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/geodet/startup/${name}" COPYONLY)
  install(FILES "${startup}/${name}" DESTINATION "${CMAKE_INSTALL_LIBDIR}/geodet/startup")
endforeach()
# A script may replace that path, so pip also puts them where Python always looks.
if(SKBUILD)
  install(FILES "${startup}/_geodet_startup.py" "${startup}/geodet-run.pth" DESTINATION "${SKBUILD_PLATLIB_DIR}")
endif()

add_subdirectory(fits)
if(TARGET geodet_fits)
  target_link_libraries(geodet_program PRIVATE geodet_fits)
else()
  target_link_libraries(geodet_program PRIVATE geodet_fits_missing)
endif()

find_package(PNG 1.6 QUIET)
if(PNG_FOUND)
  target_link_libraries(geodet_program PRIVATE PNG::PNG)
  target_sources(geodet_program PRIVATE program/png_file.c)
else()
  message(STATUS "Building without libpng: `geodet view` will not draw")
  target_sources(geodet_program PRIVATE program/png_missing.c)
endif()

# A RUNPATH, unlike an RPATH, yields to LD_LIBRARY_PATH, which is how tests stage their plug-ins.
target_link_options(geodet_program PRIVATE LINKER:--enable-new-dtags)
file(RELATIVE_PATH to_libraries "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_target_properties(geodet_program PROPERTIES
  OUTPUT_NAME geodet RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin"
  BUILD_RPATH_USE_ORIGIN ON INSTALL_RPATH "$ORIGIN/${to_libraries}"
  INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS geodet_program RUNTIME DESTINATION "${CMAKE_INSTALL_BINDIR}")
