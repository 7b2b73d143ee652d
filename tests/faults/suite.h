/* A sample of the case table that reaches every operation, and threads that run it. */
#ifndef GEODET_TEST_SUITE_H
#define GEODET_TEST_SUITE_H

#include "intercept.h"

typedef enum exercise_kind {
    EXERCISE_CALL, /* runs a prepared case, on the plan or index that all workers share */
    /* Makes a context, and the case's plan, index or communicator, runs the case, and destroys them
     * with its work still queued. */
    EXERCISE_CYCLE,
    EXERCISE_COLLECTIVE /* all ranks of the workers' communicator run it together */
} exercise_kind;

typedef struct exercise {
    test_case entry;
    exercise_kind kind;
    bool reached[MOST_FUNCTIONS];
    bool creates_in_run;
    bool own_transport; /* for its communicator, in place of the one for threads */
    const void *_Atomic shared;
} exercise;

typedef struct suite_options {
    const char *backend;
    int32_t device; /* of the arrays */
    int64_t check_every;
    double cost; /* as for sample_cases */
} suite_options;

typedef struct suite {
    suite_options options;
    target where;
    target reference;
    exercise *exercises;
    int count;
} suite;

/* Fails the test if an operation of the headers has no case. */
suite *suite_create(suite_options options);
void suite_destroy(suite *tests);

/* One thread's stream, prepared cases and right results. */
typedef struct worker {
    suite *tests;
    rank_site site; /* its communicator is the test's to set, and to destroy */
    case_instance *instances;
    uint64_t *right; /* a hash of each exercise's outputs */
    uint64_t found;
} worker;

worker *worker_create(suite *tests);
/* One that has learned the exercises of that kind, and of those before it. */
worker *learned_worker(suite *tests, exercise_kind last);
/* Only once no worker of the suite runs any more. */
void worker_destroy(worker *self);

/* Runs it, and keeps its result as the right one. It comes before the rest. */
void worker_learn(worker *self, int number);
/* A call's exercise waits for nothing that its case does not. */
geodet_status worker_run(worker *self, int number);
/* Runs it over poisoned outputs. If it succeeds, they must have the right bits. */
geodet_status worker_try(worker *self, int number);
/* The same, and it must succeed. */
void worker_verify(worker *self, int number);

/* Is told of each call, but for the work of the reference that judges a collective exercise.
 * Either may be null. */
extern struct call_observer {
    void (*before)(const library_call *call);
    void (*after)(const library_call *call);
} observer;

#endif
