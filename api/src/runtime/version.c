#include <geodet/core.h>

#define TEXT(token) #token
#define VERSION(major, minor, patch) TEXT(major) "." TEXT(minor) "." TEXT(patch)

const char *geodet_version(void) {
    return VERSION(GEODET_VERSION_MAJOR, GEODET_VERSION_MINOR, GEODET_VERSION_PATCH);
}
