// The C calls of one fused quantiser on f16 [4, 16], and nothing else: the floor under any host layer.

#include <stddef.h>
#include <stdint.h>

void *aclCreateTensor(const int64_t *, uint64_t, int, const int64_t *, int64_t, int,
                      const int64_t *, uint64_t, void *);
int aclDestroyTensor(const void *);
int aclnnAddRmsNormDynamicQuantV2GetWorkspaceSize(void *, void *, void *, void *, void *, void *,
                                                  double, void *, void *, void *, void *, void *,
                                                  void *, uint64_t *, void **);
int aclnnAddRmsNormDynamicQuantV2(void *, uint64_t, void *, void *);

enum { F32 = 0, F16 = 1, I8 = 2, ND = 2, TENSORS = 8 };

static const struct {
  int dtype;
  uint64_t rank;
  int64_t shape[2], strides[2], elements;
} LAYOUTS[TENSORS] = {
    {F16, 2, {4, 16}, {16, 1}, 64},  // x1
    {F16, 2, {4, 16}, {16, 1}, 64},  // x2
    {F16, 1, {16}, {1}, 16},         // gamma
    {I8, 2, {4, 16}, {16, 1}, 64},   // y1
    {I8, 0, {0}, {0}, 1},            // y2, masked
    {F16, 2, {4, 16}, {16, 1}, 64},  // x_out
    {F32, 1, {4}, {1}, 4},           // scale1
    {F32, 0, {0}, {0}, 1},           // scale2, masked
};

// `data` has the eight tensors' addresses and then the workspace's. Returns the first bad status.
int launch(int count, void **data, void *stream) {
  int status = 0;
  while (count-- && !status) {
    void *t[TENSORS], *executor;
    uint64_t size;
    for (int i = 0; i < TENSORS; i++) {
      t[i] = aclCreateTensor(LAYOUTS[i].shape, LAYOUTS[i].rank, LAYOUTS[i].dtype,
                             LAYOUTS[i].strides, 0, ND, &LAYOUTS[i].elements, 1, data[i]);
    }
    status = aclnnAddRmsNormDynamicQuantV2GetWorkspaceSize(
        t[0], t[1], t[2], NULL, NULL, NULL, 1e-6, NULL, t[3], t[4], t[5], t[6], t[7], &size,
        &executor);
    if (!status) status = aclnnAddRmsNormDynamicQuantV2(data[TENSORS], size, executor, stream);
    for (int i = 0; i < TENSORS; i++) aclDestroyTensor(t[i]);
  }
  return status;
}
