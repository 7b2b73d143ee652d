#include "scene.h"

int main(void) {
    test_require_gpu(0);
    scene_check_gpu(0);
    return 0;
}
