/* Work in plug-ins, brief threads, a child, an exec and an orphan. Usage: family [LIBRARY FUNCTION]... */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

BURNER(threads)
BURNER(child)
BURNER(after_exec)
BURNER(orphan)

static const double share = 0.2;

static void* brief(void* sum) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, 0);
  *(double*)sum += threads(share / 10);
  return 0;
}

int main(int argc, char** argv) {
  if (argc == 1) {
    tell("after_exec", after_exec(share));
    return 0;
  }
  for (int word = 1; word < argc; word += 2) {
    void* plugin = dlopen(argv[word], RTLD_NOW);
    tell(argv[word + 1], ((double (*)(double))dlsym(plugin, argv[word + 1]))(share));
    dlclose(plugin);
  }
  double sum = 0;
  for (int round = 0; round < 10; ++round) {
    pthread_t thread;
    pthread_create(&thread, 0, brief, &sum);
    pthread_join(thread, 0);
  }
  tell("threads", sum);
  if (fork() == 0) {
    tell("child", child(share));
    execl(argv[0], argv[0], (char*)0);
  }
  wait(0);
  if (fork() == 0) tell("orphan", orphan(share));
}
