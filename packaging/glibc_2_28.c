/* What code that was compiled against a later glibc's headers calls, and glibc 2.28 lacks. With these, the
   tarball is linked from the same objects, and the same LLVM, as an ordinary build. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* On 64-bit Linux the kernel's struct stat is glibc's, and so is struct stat64. */
int fstatat(int folder, const char* path, struct stat* status, int flags) {
  return (int)syscall(SYS_newfstatat, folder, path, status, flags);
}
int stat(const char* path, struct stat* status) { return fstatat(AT_FDCWD, path, status, 0); }
int lstat(const char* path, struct stat* status) {
  return fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}
int fstat(int file, struct stat* status) { return (int)syscall(SYS_fstat, file, status); }

/* libstdc++'s headers leave out atomic instructions while this is set. */
char __libc_single_threaded = 0;

/* LLVM links these in, for the names of temporary files and for its timers. */
uint32_t arc4random(void) {
  uint32_t number = 0;
  if (getrandom(&number, sizeof number, 0) != sizeof number) abort();
  return number;
}
struct mallinfo2 mallinfo2(void) { return (struct mallinfo2){0}; }
