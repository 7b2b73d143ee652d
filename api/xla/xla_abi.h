/* The part of XLA's foreign function interface that the handler reads. Its versions 0.1 to 0.4 lay
 * this part out alike. A struct that XLA owns may go on past its last field here. */
#ifndef GEODET_XLA_ABI_H
#define GEODET_XLA_ABI_H

#include <stddef.h>
#include <stdint.h>

enum { XLA_MAJOR = 0, XLA_NEWEST_MINOR = 4 };
enum { XLA_METADATA_QUERY = 1, XLA_STRING_ATTRIBUTE = 4 };
enum { XLA_INVALID_ARGUMENT = 3, XLA_EXHAUSTED = 8, XLA_UNIMPLEMENTED = 12, XLA_INTERNAL = 13 };

typedef struct xla_error xla_error;

typedef struct xla_extension {
    size_t size;
    int32_t type;
    struct xla_extension *next;
} xla_extension;

typedef struct xla_header {
    size_t size;
    xla_extension *extension;
} xla_header;

typedef struct xla_version {
    xla_header header;
    int32_t major, minor;
} xla_version;

typedef struct xla_metadata {
    size_t size;
    xla_version version;
    uint32_t traits;
} xla_metadata;

typedef struct xla_metadata_query {
    xla_extension base;
    xla_metadata *answer;
} xla_metadata_query;

typedef struct xla_error_request {
    xla_header header;
    const char *message;
    int32_t code;
} xla_error_request;

typedef struct xla_stream_request {
    xla_header header;
    void *context;
    void *stream;
} xla_stream_request;

typedef struct xla_device_request {
    xla_header header;
    void *context;
    int32_t ordinal;
} xla_device_request;

typedef struct xla_api {
    xla_header header;
    xla_version version;
    const void *internal;
    xla_error *(*make_error)(xla_error_request *);
    void (*unused[3])(void);
    xla_error *(*get_stream)(xla_stream_request *);
    void (*also_unused[12])(void);
    xla_error *(*get_device)(xla_device_request *);
} xla_api;

typedef struct xla_buffer {
    xla_header header;
    int32_t dtype;
    void *data;
} xla_buffer;

typedef struct xla_buffers {
    xla_header header;
    int64_t count;
    const int32_t *kinds;
    xla_buffer **items;
} xla_buffers;

typedef struct xla_string {
    const char *bytes;
    size_t length;
} xla_string;

typedef struct xla_attributes {
    xla_header header;
    int64_t count;
    const int32_t *kinds;
    xla_string **names;
    void **values;
} xla_attributes;

typedef struct xla_frame {
    xla_header header;
    const xla_api *api;
    void *context;
    int32_t stage;
    xla_buffers operands, results;
    xla_attributes attributes;
} xla_frame;

#endif
