target_sources(geodet_cpu PRIVATE polygons/polygons.c)
