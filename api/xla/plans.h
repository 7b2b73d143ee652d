/* The plans of compiled programs: for each device, the most recently used, within a count and a
 * size. A program holds only a plan's constructor, so it runs on any device and after any eviction.
 */
#ifndef GEODET_XLA_PLANS_H
#define GEODET_XLA_PLANS_H

#include "recording.h"

typedef struct plan plan;

/* Takes over an object that `constructor` describes, and gives a reference to it. Null if memory
 * has run out. */
GEODET_API plan *geodet_xla_plan_adopt(const recording *constructor, int32_t device, void *object);

/* Caches it, unless its like is cached. */
GEODET_API void geodet_xla_plan_offer(plan *offered);

GEODET_API void geodet_xla_plan_release(plan *held);

/* The newest plan of each device stays, unless `clear` is set. */
GEODET_API void geodet_xla_plan_limits(int64_t count, int64_t bytes, int32_t clear);

/* A reference to the plan for the device of `bound`, which is made if it is not cached. */
geodet_status plan_acquire(const recording *constructor, const bindings *bound, plan **held,
                           const char **cause);

void *plan_object(const plan *held);

#endif
