"""What the played CANN is too old for."""

import os

FIRST_RELEASE = {"npu_mhc_pre_sinkhorn": "9.1", "npu_mhc_sinkhorn": "9.2"}
FIRST_RELEASE |= {"npu_top_k_top_p": "8.2", "npu_transpose_batchmatmul": "8.2"}
TOO_NEW = {name for name, first in FIRST_RELEASE.items() if os.environ["PLAYED_CANN"] < first}
# The wheels that are made for earlier ones cast only through their legacy path.
CASTS_TO_NZ = os.environ["PLAYED_CANN"] >= "9.2"
