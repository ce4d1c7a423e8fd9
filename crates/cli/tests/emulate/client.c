/* A program written for ACL and aclnn. Its first argument chooses what it does. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cann.h"

aclError aclFinalize(void);
aclError aclrtProcessReport(int32_t timeout);
aclnnStatus aclnnRmsNormGetWorkspaceSize(const aclTensor *x, const aclTensor *gamma, double epsilon,
                                         aclTensor *y, aclTensor *rstd, uint64_t *workspace_size,
                                         aclOpExecutor **executor);
aclnnStatus aclnnRmsNorm(void *workspace, uint64_t workspace_size, aclOpExecutor *executor,
                         aclrtStream stream);

#define CHECK(call)                                                    \
  do {                                                                 \
    int status = (call);                                               \
    if (status != 0) {                                                 \
      fprintf(stderr, "status %d: %s", status, aclGetRecentErrMsg()); \
      exit(1);                                                         \
    }                                                                  \
  } while (0)

static aclTensor *upload(const float *values, const int64_t *shape, uint64_t rank, void **data) {
  int64_t count = rank == 1 ? shape[0] : shape[0] * shape[1];
  size_t bytes = count * sizeof(float);
  CHECK(aclrtMalloc(data, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
  CHECK(aclrtMemcpy(*data, bytes, values, bytes, ACL_MEMCPY_HOST_TO_DEVICE));
  return aclCreateTensor(shape, rank, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, &count, 1, *data);
}

static void normalise(bool frees_early) {
  const float x[] = {3, -3, 0.5, 0.5}, gamma[] = {1, 10};
  float y[4] = {0};
  const int64_t square[] = {2, 2}, column[] = {2, 1};
  void *data[4], *workspace;
  aclTensor *tensors[] = {upload(x, square, 2, &data[0]), upload(gamma, square, 1, &data[1]),
                          upload(y, square, 2, &data[2]), upload(y, column, 2, &data[3])};
  aclrtStream stream;
  uint64_t size;
  aclOpExecutor *executor;

  CHECK(aclrtCreateStream(&stream));
  CHECK(aclnnRmsNormGetWorkspaceSize(tensors[0], tensors[1], 0.0, tensors[2], tensors[3], &size,
                                     &executor));
  CHECK(aclrtMalloc(&workspace, size, ACL_MEM_MALLOC_HUGE_FIRST));
  CHECK(aclnnRmsNorm(workspace, size, executor, stream));
  /* Like many programs, it does not look at the status of a free. */
  if (frees_early) aclrtFree(workspace);
  CHECK(aclrtSynchronizeStream(stream));
  CHECK(aclrtMemcpy(y, sizeof y, data[2], sizeof y, ACL_MEMCPY_DEVICE_TO_HOST));
  printf("%g %g %g %g\n", y[0], y[1], y[2], y[3]);

  for (int i = 0; i < 4; i++) {
    CHECK(aclDestroyTensor(tensors[i]));
    CHECK(aclrtFree(data[i]));
  }
  CHECK(aclrtDestroyStream(stream));
}

static void describe(void) {
  uint32_t devices;
  size_t free_bytes, total_bytes;
  CHECK(aclrtGetDeviceCount(&devices));
  CHECK(aclrtGetMemInfo(ACL_HBM_MEM, &free_bytes, &total_bytes));
  printf("%s %u %zu\n", aclrtGetSocName(), devices, total_bytes);
}

/* As a daemon does: it closes every descriptor, and then opens a file of its own several times. */
static void reopen(const char *path) {
  for (int descriptor = 3; descriptor < 64; descriptor++) close(descriptor);
  for (int i = 0; i < 8; i++) open(path, O_WRONLY | O_APPEND);
  dlsym(dlopen("libm.so.6", RTLD_LAZY), "aclnnFly");
  normalise(false);
}

static void copy_the_wrong_way(void) {
  void *host, *device;
  CHECK(aclrtMallocHost(&host, 64));
  CHECK(aclrtMalloc(&device, 64, ACL_MEM_MALLOC_HUGE_FIRST));
  for (int i = 0; i < 3; i++) CHECK(aclrtMemcpyAsync(device, 64, host, 64, ACL_MEMCPY_DEVICE_TO_HOST, NULL));
}

int main(int count, char **arguments) {
  const char *task = arguments[1];
  CHECK(aclInit(NULL));
  CHECK(aclrtSetDevice(0));
  if (!strcmp(task, "normalise")) normalise(false);
  if (!strcmp(task, "free-early")) normalise(true);
  if (!strcmp(task, "reopen")) reopen(arguments[2]);
  if (!strcmp(task, "wrong-kind")) copy_the_wrong_way();
  if (!strcmp(task, "free-early-as-another")) {
    /* Only root can become another user. For anyone else, no file may grow. */
    struct rlimit none = {0, 0};
    if (setuid(65534) != 0) CHECK(setrlimit(RLIMIT_FSIZE, &none));
    normalise(true);
  }
  if (!strcmp(task, "free-early-without-descriptors")) {
    struct rlimit none = {0, 0};
    CHECK(setrlimit(RLIMIT_NOFILE, &none));
    normalise(true);
  }
  if (!strcmp(task, "describe")) describe();
  if (!strcmp(task, "callback")) CHECK(aclrtProcessReport(0));
  if (!strcmp(task, "look-up")) {
    void *operators = dlopen("libopapi.so", RTLD_LAZY);
    for (int i = 2; i < count; i++) printf("%d", dlsym(operators, arguments[i]) != NULL);
  }
  CHECK(aclrtResetDevice(0));
  CHECK(aclFinalize());
  return 0;
}
