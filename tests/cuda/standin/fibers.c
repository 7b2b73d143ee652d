/* The threads of a block take turns on one host thread, and change at barriers. */
#include <standin.h>

#include <pthread.h>
#include <setjmp.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { WARP = 32, MOST_THREADS = 1024, STACK_BYTES = 64 << 10 };

/* Two sets of values, since a thread can reach the next barrier before another has read its own. */
typedef struct barrier {
    unsigned members;
    unsigned arrived;
    unsigned round;
    double values[2][MOST_THREADS];
} barrier;

typedef struct fiber {
    jmp_buf resume; /* swapcontext would make a system call at each turn */
    bool started;
    bool finished;
    const barrier *awaited;
    unsigned awaited_round;
    char stack[STACK_BYTES];
} fiber;

typedef struct scheduler {
    struct scheduler *next_idle;
    jmp_buf home;
    unsigned current;
    void (*body)(void *);
    void *argument;
    barrier block;
    barrier warps[MOST_THREADS / WARP];
    fiber fibers[MOST_THREADS];
} scheduler;

static _Thread_local scheduler *self;

/* Starting a thousand fibers is slow, so a thread that ends leaves its own to the next. */
static pthread_key_t left_at_exit;
static pthread_mutex_t idle_lock = PTHREAD_MUTEX_INITIALIZER;
static scheduler *idle;

static void leave_scheduler(void *left) {
    pthread_mutex_lock(&idle_lock);
    ((scheduler *)left)->next_idle = idle;
    idle = left;
    pthread_mutex_unlock(&idle_lock);
}

/* Not from the heap, whose blocks the tests count. */
static scheduler *take_scheduler(void) {
    pthread_mutex_lock(&idle_lock);
    scheduler *taken = idle;
    idle = taken ? taken->next_idle : NULL;
    pthread_mutex_unlock(&idle_lock);
    return taken ? taken
                 : mmap(NULL, sizeof *taken, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
                        -1, 0);
}

static void make_key(void) {
    standin_require(pthread_key_create(&left_at_exit, leave_scheduler) == 0,
                    "a thread key is free");
}

static void yield(scheduler *own) {
    if (!_setjmp(own->fibers[own->current].resume))
        _longjmp(own->home, 1);
}

static void open_if_full(barrier *gate) {
    if (gate->arrived == gate->members) {
        gate->arrived = 0;
        gate->round++;
    }
}

static void fiber_main(void) {
    scheduler *const own = self; /* the fiber may outlive this thread's variables */
    for (;;) {
        own->body(own->argument);
        own->fibers[own->current].finished = true;
        barrier *gates[] = {&own->block, &own->warps[own->current / WARP]};
        for (int i = 0; i < 2; i++) {
            gates[i]->members--;
            open_if_full(gates[i]);
        }
        yield(own);
    }
}

static void start_fiber(fiber *starting) {
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = starting->stack, .ss_size = STACK_BYTES};
    makecontext(&context, fiber_main, 0);
    starting->started = true;
    setcontext(&context);
}

static void give_turn(fiber *next) {
    if (_setjmp(self->home))
        return;
    if (next->started)
        _longjmp(next->resume, 1);
    start_fiber(next);
}

static const double *gather(barrier *gate, unsigned place, double value) {
    fiber *waiting = &self->fibers[self->current];
    double *values = gate->values[gate->round % 2];
    values[place] = value;
    waiting->awaited = gate;
    waiting->awaited_round = gate->round;
    gate->arrived++;
    open_if_full(gate);
    yield(self);
    waiting->awaited = NULL;
    return values;
}

unsigned standin_thread(void) {
    return self->current;
}

const double *standin_gather_block(double value) {
    return gather(&self->block, self->current, value);
}

const double *standin_gather_warp(double value) {
    return gather(&self->warps[self->current / WARP], self->current % WARP, value);
}

void standin_run_block(unsigned threads, void (*body)(void *), void *argument) {
    if (!self) {
        static pthread_once_t once = PTHREAD_ONCE_INIT;
        pthread_once(&once, make_key);
        self = take_scheduler();
        standin_require(self != MAP_FAILED, "the fibers fit in memory");
        pthread_setspecific(left_at_exit, self);
    }
    self->body = body;
    self->argument = argument;
    self->block.members = threads;
    for (unsigned i = 0; i < threads; i++) {
        self->fibers[i].finished = false;
        self->warps[i / WARP].members++;
    }
    while (self->block.members > 0) {
        bool moved = false;
        for (self->current = 0; self->current < threads; self->current++) {
            fiber *next = &self->fibers[self->current];
            if (next->finished || (next->awaited && next->awaited->round == next->awaited_round))
                continue;
            give_turn(next);
            moved = true;
        }
        standin_require(moved, "the threads of a block wait at the same barrier");
    }
}
