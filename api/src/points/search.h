/* What all searches share: their rule, their inputs, their structure and the cosine distance. */
#pragma once

#include "index.h"

/* From the caller's options, and not yet checked. */
typedef struct search_rule {
    const char *reach_name; /* for messages */
    double reach;           /* a returned distance is below it */
    geodet_metric metric;
    bool include_self;
    bool by_row;
} search_rule;

/* An operation's arguments. The job lacks its pointers, and the caller sets its k and index dtype.
 */
typedef struct search_request {
    spi_search job;
    spi_clouds queries;
    geodet_metric metric;
    const geodet_array *point_array;
    const geodet_array *query_array; /* null for the points themselves */
} search_request;

static inline int64_t search_query_rows(const search_request *request) {
    return request->query_array ? request->queries.rows : request->job.clouds.rows;
}

/* Fills the request, and all of the operation but its methods and operands. */
geodet_status search_begin(const geodet_point_index *over, number_lists *lists,
                           const geodet_clouds *queries, const search_rule *rule,
                           search_request *request, operation *op, spi_error *error);

/* The points and the queries are the last operands. */
geodet_status search_add_inputs(operation *op, spi_error *error);

/* Serves as an operation's `prepare_reference`. */
geodet_status search_size_workspace(const operation *op, runner *on, spi_error *error);

/* A Euclidean job that lacks only its outputs, and the call to run it with. */
typedef struct ready_search {
    spi_search job;
    spi_clouds queries; /* the job points to it */
    spi_call call;
} ready_search;

/* For an operation's `run`: makes the unit rows and the structure, if they are needed. */
geodet_status search_prepare(const operation *op, const runner *on, void *const *data,
                             const spi_call *call, ready_search *ready);

/* Turns the job's `count` distances into those of the metric. */
geodet_status search_finish(const operation *op, const runner *on, const ready_search *ready,
                            int64_t count);
