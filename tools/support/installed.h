/* The files that lie in the folder `geodet` beside the core library, as its plug-ins do. */
#pragma once

/* An absolute path, which the caller frees. */
char *installed_path(const char *name);
