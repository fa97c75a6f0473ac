/* 0.15 s that every process spends on one thread, and 0.3 s that all threads and ranks share. */
#include <omp.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

#include "recording/burn.h"

BURNER(alone)
BURNER(shared)

int main(void) {
  int ranks = 1;
#ifdef WITH_MPI
  int level = 0;
  MPI_Init_thread(0, 0, MPI_THREAD_FUNNELED, &level);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
#endif
  alone(0.15);
#pragma omp parallel
  shared(0.3 / ranks / omp_get_num_threads());
#ifdef WITH_MPI
  MPI_Finalize();
#endif
}
