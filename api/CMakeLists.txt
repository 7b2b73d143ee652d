geodet_find_sources(sources src/*.c)
add_library(geodet SHARED ${sources})
add_library(geodet::geodet ALIAS geodet)
target_include_directories(geodet
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE spi src)
target_link_libraries(geodet PRIVATE m ${CMAKE_DL_LIBS} Threads::Threads)
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/geodet.map")
# nodelete: the plug-ins, and the strings handed out, outlive a dlclose.
target_link_options(geodet PRIVATE
  "LINKER:--version-script=${exports}" ${GEODET_NO_UNDEFINED} LINKER:-z,nodelete)
set_target_properties(geodet PROPERTIES
  SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS "${exports}")
# A wheel holds no links, so each further name would be another copy.
if(NOT SKBUILD)
  set_target_properties(geodet PROPERTIES VERSION ${PROJECT_VERSION})
endif()
geodet_warnings(geodet)

include(${PROJECT_SOURCE_DIR}/cmake/GeodetInstall.cmake)
