#include "tables.h"

#include "runtime/runtime.h"

static geodet_status built(cudaError_t result, const spi_call *call) {
    return cuda_status(result, "building tables", call->error);
}

int64_t tables_ring_bytes(const sht_plan *plan) {
    return plan->rings.table_values * sht_value_bytes(plan);
}

int64_t tables_legendre_bytes(const legendre_job *job, bool with_shares) {
    const size_t share_bytes = with_shares ? sizeof(legendre_share) : 0;
    return job->rows * (int64_t)(sizeof(legendre_step) + share_bytes + sizeof(double));
}

geodet_status tables_build_ring(ring_job *job, void *memory, const spi_call *call) {
    job->tables = memory;
    return built(ring_build_tables(job, call->stream), call);
}

geodet_status tables_build_legendre(legendre_job *job, bool with_shares, void *memory,
                                    const spi_call *call) {
    job->steps = memory;
    job->scales = (double *)(job->steps + job->rows);
    job->shares = with_shares ? (legendre_share *)(job->scales + job->rows) : NULL;
    return built(legendre_build_tables(job, call->stream), call);
}

static geodet_status build_matrices(projection_job *job, void *memory, const spi_call *call) {
    job->matrices = memory;
    return built(projection_build_matrices(job, call->stream), call);
}

static geodet_status build_harmonics(projection_job *job, void *memory, const spi_call *call) {
    job->table = memory;
    return built(projection_build_table(job, call->stream), call);
}

static int64_t lacking_matrix_bytes(const projection_job *job) {
    return job->matrices ? 0 : projection_matrix_bytes(&job->sweep);
}

int64_t tables_projection_bytes(const projection_job *job) {
    return lacking_matrix_bytes(job) + (job->table ? 0 : projection_table_bytes(job));
}

geodet_status tables_build_projection(projection_job *job, void *memory, const spi_call *call) {
    if (!job->table)
        SPI_TRY(build_harmonics(job, (char *)memory + lacking_matrix_bytes(job), call));
    return job->matrices ? GEODET_OK : build_matrices(job, memory, call);
}

/* Gives the place to build a table in; null if it does not fit, or if only sizes are counted. */
static void *claim(int64_t bytes, int64_t *budget, carver *memory) {
    if (bytes > *budget)
        return NULL;
    *budget -= bytes;
    return carve(memory, bytes);
}

static geodet_status keep_legendre(legendre_job *job, int64_t *budget, carver *memory,
                                   const spi_call *call) {
    const bool with_shares =
        job->spares_float64 || (job->allows_halves && tables_legendre_bytes(job, true) <= *budget);
    void *table = claim(tables_legendre_bytes(job, with_shares), budget, memory);
    return table ? tables_build_legendre(job, with_shares, table, call) : GEODET_OK;
}

/* Those that every transform needs have the first claim, and of them the slower one to build. */
geodet_status tables_keep(sht_plan *plan, const spi_sht_problem *problem, carver *memory,
                          const spi_call *call) {
    sht_level *levels = plan->levels;
    int64_t budget = problem->table_bytes;
    void *table = claim(tables_ring_bytes(plan), &budget, memory);
    if (table)
        SPI_TRY(tables_build_ring(&plan->ring, table, call));
    SPI_TRY(keep_legendre(&levels[SHT_FULL].legendre, &budget, memory, call));
    if (!problem->iterates)
        return GEODET_OK;
    table = claim(projection_matrix_bytes(&levels[SHT_FULL].projection.sweep), &budget, memory);
    if (table)
        SPI_TRY(build_matrices(&levels[SHT_FULL].projection, table, call));
    for (sht_level *level = levels; level < levels + plan->level_count; level++) {
        level->projection.matrices = levels[SHT_FULL].projection.matrices;
        table = claim(projection_table_bytes(&level->projection), &budget, memory);
        if (table)
            SPI_TRY(build_harmonics(&level->projection, table, call));
    }
    return problem->coarse ? keep_legendre(&levels[SHT_COARSE].legendre, &budget, memory, call)
                           : GEODET_OK;
}
