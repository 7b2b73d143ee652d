#include "intercept.h"

#include <string.h>

_Thread_local bool functions_reached[MOST_FUNCTIONS];

void *argument_named(const library_call *call, const char *name) {
    for (int i = 0; i < call->count; i++)
        if (strcmp(call->arguments[i].name, name) == 0)
            return call->arguments[i].value;
    return NULL;
}
