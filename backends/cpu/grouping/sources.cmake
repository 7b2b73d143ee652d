target_sources(geodet_cpu PRIVATE grouping/grouping.c)
