/* OpenMP's threads: when we start them, and what a fork makes of them. */
#include <dirent.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "trial.h"

static int threads_of_this_process(void) {
  DIR* folder = opendir("/proc/self/task");
  if (!folder) test_skip("this system does not list a process's threads");
  int count = 0;
  for (const struct dirent* entry; (entry = readdir(folder));) count += entry->d_name[0] != '.';
  closedir(folder);
  return count;
}

/* Solves 2 x = 1. */
static bool solves(int cells) {
  enum { ROWS = 8 };
  static const int diagonal[] = {0, 1, 2, 3, 4, 5, 6, 7, 8};
  N_Vector x = N_VNew_Batch(cells, ROWS, SUNMEMTYPE_HOST, NULL, test_context());
  SUNMatrix A = SUNMatrix_cuSparse_NewBlockCSRWithMemory(cells, ROWS, ROWS, ROWS, SUNMEMTYPE_HOST,
                                                         NULL, NULL, test_context());
  SUNLinearSolver solver = SUNLinSol_BatchLU(x, A, test_context());
  N_VConst(1, x);
  const bool right = !SUNMatrix_cuSparse_CopyToDevice(A, NULL, diagonal, diagonal) &&
                     !SUNMatScaleAddI(1, A) && !SUNMatScaleAddI(1, A) &&
                     !SUNLinSolSetup(solver, A) && !SUNLinSolSolve(solver, A, x, x, 0) &&
                     N_VMin(x) == SUN_RCONST(0.5) && N_VMaxNorm(x) == SUN_RCONST(0.5);
  SUNLinSolFree(solver), SUNMatDestroy(A), N_VDestroy(x);
  return right;
}

TEST(only_large_work_takes_threads_and_a_child_can_still_work) {
  enum { SMALL = 10000, LARGE = 300000 };
#ifdef _OPENMP
  omp_set_num_threads(2);
#else
  test_skip("this build has no OpenMP");
#endif
  const int at_first = threads_of_this_process();
  CHECK(solves(SMALL));
  CHECK_EQ(threads_of_this_process(), at_first);
  CHECK(solves(LARGE));
  CHECK(threads_of_this_process() > at_first);

  const pid_t child = fork();
  if (child == 0) {
    alarm(60); /* only ends a failing test */
    _exit(!solves(LARGE));
  }
  int status = -1;
  CHECK(child > 0 && waitpid(child, &status, 0) == child);
  CHECK_EQ(status, 0);
}
