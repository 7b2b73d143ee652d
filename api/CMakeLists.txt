add_library(geodet SHARED
  src/array.c src/call.c src/check.c src/compare.c src/context.c src/contract.c src/device.c
  src/error.c src/fault_log.c src/guarded.c src/host.c src/number_lists.c src/operation.c
  src/pairs.c src/place.c src/plugin.c src/sized.c src/staging.c src/version.c
  src/graph/graph.c
  src/grouping/aggregate.c src/grouping/gather.c src/grouping/indices.c src/grouping/interpolation.c
  src/grouping/neighbours.c
  src/pixels/directions.c src/pixels/moves.c
  src/points/clouds.c src/points/farthest.c src/points/index.c src/points/knn.c
  src/polygons/cells.c src/polygons/cuts.c src/polygons/index.c src/polygons/join.c src/polygons/measure.c
  src/polygons/nesting.c src/polygons/outlines.c src/polygons/plane.c src/polygons/quadtree_create.c
  src/polygons/quadtree_label.c src/polygons/ring_trees.c src/polygons/tree_nodes.c
  src/ranks/agree.c src/ranks/combine.c src/ranks/comm.c src/ranks/custom.c src/ranks/exchange.c
  src/ranks/fast.c src/ranks/gather.c src/ranks/schedule.c src/ranks/slices.c src/ranks/task.c
  src/ranks/task_check.c src/ranks/threads.c src/ranks/tile.c src/ranks/tile_plan.c
  src/ranks/tile_reduce.c src/ranks/transports.c src/ranks/verdict.c
  src/segments/segments.c
  src/sphere/analysis.c src/sphere/fields.c src/sphere/filter.c src/sphere/grid.c
  src/sphere/healpix.c src/sphere/latitudes.c src/sphere/least_squares.c src/sphere/modes.c
  src/sphere/plan.c src/sphere/random.c src/sphere/ring_weights.c src/sphere/rings.c
  src/sphere/share.c src/sphere/spectrum.c src/sphere/spread.c src/sphere/steps.c
  src/sphere/transform.c src/sphere/transformer.c src/sphere/unseen.c
  src/testing/fill.c src/testing/verdict.c)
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
