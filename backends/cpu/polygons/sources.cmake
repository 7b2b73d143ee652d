target_sources(geodet_cpu PRIVATE
  polygons/grid.c polygons/join.c polygons/locate.c polygons/measure.c polygons/polygons.c
  polygons/quadtree.c polygons/runs.c polygons/search.c polygons/side.c polygons/trees.c)
