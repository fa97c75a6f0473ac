/* Takes a large array from the allocator, touches each of its pages and frees it, again and again. */
#include <stdlib.h>
#include <sys/prctl.h>

enum { bytes = 40 << 20, page_bytes = 4096, rounds = 20 };

int main(void) {
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
  for (int round = 0; round < rounds; round++) {
    char* array = malloc(bytes);
    for (long at = 0; at < bytes; at += page_bytes) ((volatile char*)array)[at] = 1;
    free(array);
  }
  return 0;
}
