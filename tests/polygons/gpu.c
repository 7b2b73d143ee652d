#include "scene.h"

int main(void) {
    geodet_device_info info = {.size = sizeof info};
    if (geodet_device_describe(0, &info) != GEODET_OK)
        test_skip(geodet_last_error());
    scene_check_gpu(0);
    return 0;
}
