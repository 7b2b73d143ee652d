target_sources(geodet_cpu PRIVATE segments/segments.c)
