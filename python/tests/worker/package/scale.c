// An author's operator package, with a built-in operator in place of a kernel for the device.

#include <string.h>

#include "cann.h"

int aclnnMulsGetWorkspaceSize(const aclTensor *, const aclScalar *, aclTensor *, uint64_t *,
                              aclOpExecutor **);
int aclnnMuls(void *, uint64_t, aclOpExecutor *, aclrtStream);

static aclScalar *factor;

int aclnnScaleGetWorkspaceSize(const aclTensor *x, int8_t a, float b, int32_t c, double d, bool e,
                               float f, int64_t g, double h, int8_t i, double j, uint64_t k,
                               float l, double m, float n, double o, char *text, aclTensor *y,
                               uint64_t *size, aclOpExecutor **executor) {
  double sum = a + 2.0 * b + c + 3 * d + 4 * e + 5 * f + g + 6 * h + i + 7 * j + k + 8 * l + 9 * m +
               10 * n + 11 * o + strlen(text);
  factor = aclCreateScalar(&sum, ACL_DOUBLE);
  return aclnnMulsGetWorkspaceSize(x, factor, y, size, executor);
}

int aclnnScale(void *workspace, uint64_t size, aclOpExecutor *executor, aclrtStream stream) {
  int status = aclnnMuls(workspace, size, executor, stream);
  aclDestroyScalar(factor);
  return status;
}
