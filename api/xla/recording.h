/* One call of the library, written down before its arrays, stream and device are known.
 * api/python/geodet/_abi/recordings.py makes them, and xla.py declares the same structs. */
#ifndef GEODET_XLA_RECORDING_H
#define GEODET_XLA_RECORDING_H

#include <geodet/core.h>

enum { MOST_WORDS = 16, MOST_REALS = 8, MOST_PLANS = 4, MOST_BUFFERS = 32, KEY_BYTES = 32 };

/* The start of an image. The structs and the host arrays that the arguments point to follow. */
typedef struct arguments {
    int64_t words[MOST_WORDS]; /* the integers and pointers, in order */
    double reals[MOST_REALS];
    void *made; /* where a constructor puts its object */
} arguments;

typedef enum patch_kind {
    PATCH_IMAGE,  /* the address of the image, plus `amount` */
    PATCH_BUFFER, /* that of buffer `index`, plus `amount` */
    PATCH_PLAN,   /* plan `index` */
    PATCH_STREAM,
    PATCH_DEVICE, /* 32 bits */
    PATCH_RESULT  /* after the call, `amount` bytes go from the image to buffer `index` */
} patch_kind;

typedef struct patch {
    int64_t kind, at, index, amount;
} patch;

/* Its patches and then its image follow it in memory. */
typedef struct recording {
    char key[KEY_BYTES];
    struct recording *next; /* of its bucket; null when it is given */
    void (*function)(void);
    void (*destroy)(void *); /* of a plan's constructor, as is `plan_bytes` */
    int64_t plan_bytes;
    const struct recording *plans[MOST_PLANS]; /* their constructors; null after the last */
    int64_t buffer_count, patch_count, image_bytes;
} recording;

typedef struct bindings {
    int32_t device;
    void *stream;
    void *buffers[MOST_BUFFERS]; /* the operands, then the results */
    void *plans[MOST_PLANS];
} bindings;

/* Keeps a copy until the process ends, unless one has this key. Null if memory has run out. */
GEODET_API const recording *geodet_xla_keep(const recording *given);

const recording *recording_find(const char key[KEY_BYTES]);

/* `made` may be null. `cause` is set only where geodet_last_error does not have it. */
geodet_status recording_replay(const recording *call, const bindings *bound, void **made,
                               const char **cause);

#endif
