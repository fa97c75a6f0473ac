// Rank 1 works four times as long as rank 0, which waits for it in MPI_Barrier.
#include <mpi.h>
#include <stdio.h>

__attribute__((noinline)) double toil(long steps) {
  double value = 1;
  for (long step = 0; step < steps; ++step) value = 1 + 1 / value;
  return value;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const double value = toil((rank == 1 ? 4 : 1) * 15000000L);
  MPI_Barrier(MPI_COMM_WORLD);
  printf("%g\n", value);
  return MPI_Finalize();
}
