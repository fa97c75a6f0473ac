/* Runs its arguments as in a container, where perf_event_open fails with EPERM. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct sock_filter filter[] = {
    {BPF_LD | BPF_W | BPF_ABS, 0, 0, 0}, /* The call's number comes first. */
    {BPF_JMP | BPF_JEQ | BPF_K, 1, 0, SYS_perf_event_open},
    {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW},
    {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | EPERM},
};

int main(int argc, char** argv) {
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  if (argc < 2 || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, filter}) != 0) return 99;
  return execvp(argv[1], &argv[1]);
}
