# Installs the core library, its headers, a CMake package and a pkg-config file.
include(CMakePackageConfigHelpers)

set(package_directory "${CMAKE_INSTALL_LIBDIR}/cmake/geodet")
install(TARGETS geodet EXPORT geodet)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/api/include/geodet" TYPE INCLUDE)
install(EXPORT geodet NAMESPACE geodet:: FILE geodetConfig.cmake DESTINATION "${package_directory}")
write_basic_package_version_file(geodetConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/geodetConfigVersion.cmake"
        DESTINATION "${package_directory}")

# Paths relative to the file itself stay right under `cmake --install --prefix` and after a move.
file(RELATIVE_PATH pkgconfig_to_headers
     "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file("${CMAKE_CURRENT_LIST_DIR}/geodet.pc.in" geodet.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/geodet.pc"
        DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
