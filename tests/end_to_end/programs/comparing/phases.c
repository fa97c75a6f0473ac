/* Two loops whose work the arguments set, in millions of steps. -DEDITED adds a third before them. */
#include <stdio.h>
#include <stdlib.h>

#ifdef EDITED
#line 30
#endif
__attribute__((noinline)) double phases(long first, long second) {
  double value = 1;
#ifdef EDITED
  for (long step = 0; step < 20000000; ++step) value = 1 + 1 / value;
#endif
  for (long step = 0; step < first; ++step) value = value * 0.5 + 1;
  for (long step = 0; step < second; ++step) value = ((value * 0.5 + 1) * 0.25 + 2) * 0.125 + 3;
  return value;
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  printf("%g\n", phases(strtol(argv[1], NULL, 10) * 1000000, strtol(argv[2], NULL, 10) * 1000000));
}
