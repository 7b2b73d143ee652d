/* Transports that are missing or of no use. */
#include "support.h"

int main(void) {
    geodet_nccl_id id;
    geodet_comm *comm = NULL;
    EXPECT_ERROR(geodet_comm_create_from_mpi(0, NULL, &comm), GEODET_ERROR_BACKEND,
                 "transport \"mpi\" is unusable: geodet was built without MPI");
    EXPECT_ERROR(geodet_nccl_id_create(&id), GEODET_ERROR_BACKEND,
                 "transport \"nccl\" is unusable: it did not load");
    EXPECT(!comm);
    /* They are no back ends: there are only the reference, cpu and the absent cuda. */
    EXPECT(geodet_backend_count() == 3);
    return 0;
}
