/* Fixed work with a known number of operations. The rounds come from the argument, or else from standard
   input. With -DWITH_MPI, rank r does r + 1 times as many. COUNTED_WORK_STATUS sets the exit status. */
#include <stdio.h>
#include <stdlib.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

enum { TRIPS = 1000 };

/* Two FLOP a trip. */
__attribute__((noipa)) double relax(double x, long trips) {
  for (long i = 0; i < trips; i++) x = x * 0.999 + 0.5;
  return x;
}

int main(int argc, char** argv) {
  char line[32];
  const char* given = argc > 1 ? argv[1] : fgets(line, sizeof line, stdin);
  if (given == NULL) return 9;
  const long rounds = strtol(given, NULL, 10);
  int rank = 0;
#ifdef WITH_MPI
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#endif
  double x = 0;
  for (long round = 0; round < rounds * (rank + 1); round++) x = relax(x, TRIPS);
#ifdef WITH_MPI
  MPI_Finalize();
#endif
  if (rank == 0) printf("%ld rounds: %.6f\n", rounds, x);
  const char* status = getenv("COUNTED_WORK_STATUS");
  return status ? (int)strtol(status, NULL, 10) : 0;
}
