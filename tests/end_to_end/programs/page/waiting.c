// One thread sleeps, while the other spins in the OpenMP runtime.
#include <unistd.h>

int main(void) {
#pragma omp parallel num_threads(2)
  {
#pragma omp master
    usleep(400000);
#pragma omp barrier
  }
}
