#include <mpi.h>

#include "burn.h"

BURNER(burn)

int main(void) {
  int rank = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const double burnt = burn(0.1 * (rank + 1));
  if (rank == 1) tell("burn", burnt);
  MPI_Finalize();
}
