/* Equal work, then work of which rank 1 has four times the others'. They wait for it in MPI_Allreduce. */
#include <mpi.h>

#include "recording/burn.h"

BURNER(even)
BURNER(uneven)

int main(void) {
  int rank = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  double burnt = even(0.1) + uneven(rank == 1 ? 0.4 : 0.1);
  MPI_Allreduce(MPI_IN_PLACE, &burnt, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  MPI_Finalize();
}
