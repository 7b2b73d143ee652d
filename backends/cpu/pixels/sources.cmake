target_sources(geodet_cpu PRIVATE pixels/directions.c pixels/moves.c pixels/pixels.c)
