/* Says which glibc it runs on. Then a thread runs 60 million trips of relax(), from the library that is
 * named. */
#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <pthread.h>
#include <stdio.h>

static void* work(void* library) {
  double (*relax)(double, long) = (double (*)(double, long))dlsym(library, "relax");
  relax(0, 60000000);
  return NULL;
}

int main(int argc, char** argv) {
  puts(gnu_get_libc_version());
  void* library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
  pthread_t thread;
  return library == NULL || pthread_create(&thread, NULL, work, library) != 0 ||
         pthread_join(thread, NULL) != 0;
}
