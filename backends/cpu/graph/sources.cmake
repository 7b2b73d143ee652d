target_sources(geodet_cpu PRIVATE graph/graph.c graph/pairs.c)
