/* What XLA calls. A custom call's one attribute is the key of a recording, and never an address,
 * since a compiled program may be saved and loaded by another process. */
#include "plans.h"
#include "xla_abi.h"

#include <fenv.h>
#include <stdbool.h>
#include <stdio.h>

GEODET_API xla_error *geodet_xla_on_host(xla_frame *frame);
GEODET_API xla_error *geodet_xla_on_gpu(xla_frame *frame);

static int32_t code_of(geodet_status status) {
    return status == GEODET_ERROR_ARGUMENT      ? XLA_INVALID_ARGUMENT
           : status == GEODET_ERROR_MEMORY      ? XLA_EXHAUSTED
           : status == GEODET_ERROR_UNSUPPORTED ? XLA_UNIMPLEMENTED
                                                : XLA_INTERNAL;
}

/* The adapter reads the status back from the message. */
static xla_error *failure(const xla_frame *frame, geodet_status status, const char *cause) {
    char message[2048];
    snprintf(message, sizeof message, "%s: %s", geodet_status_name(status), cause);
    xla_error_request request = {{sizeof request, NULL}, message, code_of(status)};
    return frame->api->make_error(&request);
}

/* XLA asks once, when the handler is registered. No trait is claimed: a command buffer would keep
 * the addresses of a plan that may be evicted, and some calls synchronise. */
static bool answers_query(const xla_frame *frame) {
    const xla_extension *extension = frame->header.extension;
    if (!extension || extension->type != XLA_METADATA_QUERY)
        return false;
    xla_metadata *answer = ((const xla_metadata_query *)extension)->answer;
    int32_t minor = frame->api ? frame->api->version.minor : 1; /* an old XLA gives none here */
    answer->version = (xla_version){{sizeof(xla_version), NULL},
                                    XLA_MAJOR,
                                    minor < XLA_NEWEST_MINOR ? minor : XLA_NEWEST_MINOR};
    answer->traits = 0;
    return true;
}

static const recording *recording_of(const xla_frame *frame) {
    const xla_attributes *attributes = &frame->attributes;
    if (attributes->count != 1 || attributes->kinds[0] != XLA_STRING_ATTRIBUTE)
        return NULL;
    const xla_string *key = attributes->values[0];
    const recording *call = key->length == KEY_BYTES ? recording_find(key->bytes) : NULL;
    return call && call->buffer_count == frame->operands.count + frame->results.count ? call : NULL;
}

static geodet_status run_with_plans(const recording *call, bindings *bound, const char **cause) {
    plan *held[MOST_PLANS];
    int count = 0;
    geodet_status status = GEODET_OK;
    for (; count < MOST_PLANS && call->plans[count]; count++) {
        status = plan_acquire(call->plans[count], bound, &held[count], cause);
        if (status != GEODET_OK)
            break;
        bound->plans[count] = plan_object(held[count]);
    }
    if (status == GEODET_OK)
        status = recording_replay(call, bound, NULL, cause);
    while (count > 0)
        geodet_xla_plan_release(held[--count]);
    return status;
}

static xla_error *run(const xla_frame *frame, int32_t device, void *stream) {
    const recording *call = recording_of(frame);
    if (!call)
        return failure(frame, GEODET_ERROR_UNSUPPORTED,
                       "this program was compiled by another process, and a call of geodet cannot "
                       "be saved; trace the function again in this one");
    bindings bound = {.device = device, .stream = stream};
    int64_t operands = frame->operands.count;
    for (int64_t i = 0; i < call->buffer_count; i++)
        bound.buffers[i] =
            (i < operands ? frame->operands.items[i] : frame->results.items[i - operands])->data;
    /* XLA's threads flush subnormal numbers to zero, and any that they start would do so too. */
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    const char *cause = NULL;
    geodet_status status = run_with_plans(call, &bound, &cause);
    fesetenv(&callers);
    return status == GEODET_OK ? NULL : failure(frame, status, cause ? cause : geodet_last_error());
}

xla_error *geodet_xla_on_host(xla_frame *frame) {
    return answers_query(frame) ? NULL : run(frame, GEODET_HOST, NULL);
}

xla_error *geodet_xla_on_gpu(xla_frame *frame) {
    if (answers_query(frame))
        return NULL;
    xla_stream_request stream = {{sizeof stream, NULL}, frame->context, NULL};
    xla_device_request device = {{sizeof device, NULL}, frame->context, 0};
    xla_error *error = frame->api->get_stream(&stream);
    if (!error)
        error = frame->api->get_device(&device);
    return error ? error : run(frame, device.ordinal, stream.stream);
}
