//! A mixture of experts whose routing stays on the device.
//!
//! A safe call reads indices back to check them. These need no check, since the routing operator
//! makes them and nothing else can reach them.

use std::marker::PhantomData;
use std::slice;

use crate::op::{OpError, Operator};
use crate::ops::{grouped_matmul, moe_gating_top_k, moe_init_routing_v2, moe_token_unpermute};
use crate::{Device, Result, Tensor};

/// Which consecutive rows belong to each expert, inside [`Tensor::mix_experts`].
///
/// It stays on that call's thread:
///
/// ```compile_fail,E0277
/// fn share(_: impl Send) {}
/// fn experts(groups: &ascend_ops::ExpertGroups) {
///     share(groups)
/// }
/// ```
#[derive(Debug)]
pub struct ExpertGroups {
    device: Device,
    /// How many rows each expert has. They add up to `rows`.
    sizes: Tensor,
    rows: usize,
    /// In a capture the sizes are not computed yet, and another thread would launch on them at once.
    _this_thread: PhantomData<*const ()>,
}

impl ExpertGroups {
    /// Multiplies each expert's `rows` by its matrix in `weights`, which is `[experts, K, N]`.
    ///
    /// `options` has the scales and the bias. What it says about groups is replaced.
    ///
    /// # Errors
    ///
    /// [`Error::Op`](crate::Error::Op), if `rows` does not have a row for each choice, or
    /// [`grouped_matmul`] refuses the call.
    pub fn matmul(
        &self,
        rows: &Tensor,
        weights: &Tensor,
        options: &grouped_matmul::Options<'_>,
    ) -> Result<Tensor> {
        self.expect_rows(&grouped_matmul::OPERATOR, rows)?;
        let by_rows = options.group_type(0).split_item(2);
        let options = by_rows.group_list(&self.sizes).group_list_type(1);
        let [rows, weights] = [rows, weights].map(slice::from_ref);
        // SAFETY: the only values with rules are the sizes, which are counts of these rows.
        let mut out =
            unsafe { grouped_matmul::call_unchecked(&self.device, rows, weights, &options) }?;
        Ok(out.y.remove(0))
    }

    fn expect_rows(&self, operator: &Operator, rows: &Tensor) -> Result<()> {
        if matches!(*rows.shape(), [count, _] if count == self.rows) {
            return Ok(());
        }
        let expected = self.rows;
        let actual = rows.layout().shape();
        let problem = format!("expected a row for each of the {expected} choices, got {actual}");
        Err(OpError::rule(operator, problem))
    }
}

/// # Experts
impl Tensor {
    /// Sends each row to the `k` best experts by its `logits`, and sums their weighted results.
    /// An NPU is not waited for.
    ///
    /// `experts` gets a row for each choice, in the order of the experts, and gives one for each.
    /// [`moe_gating_top_k`] chooses and weighs, as `gating` says.
    ///
    /// ```
    /// use ascend_ops::Tensor;
    ///
    /// let npu = ascend_ops_emulator::open_device("emulator")?;
    /// let x = Tensor::from_slice(&npu, &[1.0f32, 2.0], &[2, 1])?;
    /// let logits = Tensor::from_slice(&npu, &[-99.0f32, 99.0, 0.0, 0.0], &[2, 2])?;
    /// let weights = Tensor::from_slice(&npu, &[10.0f32, 100.0], &[2, 1, 1])?;
    /// let y = x.mix_experts(&logits, 2, &Default::default(), |rows, groups| {
    ///     groups.matmul(rows, &weights, &Default::default())
    /// })?;
    /// assert_eq!(y.to_vec::<f32>()?, [100.0, 110.0]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Op`](crate::Error::Op), if an operator refuses its arguments or `experts` gives
    /// another number of rows; and any error of `experts`.
    pub fn mix_experts(
        &self,
        logits: &Tensor,
        k: usize,
        gating: &moe_gating_top_k::Options<'_>,
        experts: impl FnOnce(&Tensor, &ExpertGroups) -> Result<Tensor>,
    ) -> Result<Self> {
        let device = &self.running_device();
        let k = i64::try_from(k).unwrap_or(i64::MAX);
        let best = moe_gating_top_k::call(device, logits, k, gating)?;
        let count = logits.shape()[1] as i64;
        // CANN does not say what its kernel chooses among NaNs, and every choice must get a row.
        let chosen = device.scope(|| best.expert_idx.clamp(0, count - 1))?;

        let all = [0, count];
        let options = moe_init_routing_v2::Options::new()
            .expert_num(count)
            .active_expert_range(&all)
            .active_num(chosen.numel() as i64)
            .expert_tokens_num_flag(true)
            .expert_tokens_num_type(1);
        let routed = moe_init_routing_v2::call(device, self, &chosen, &options)?;
        let groups = ExpertGroups {
            device: device.clone(),
            sizes: routed.expert_tokens,
            rows: chosen.numel(),
            _this_thread: PhantomData,
        };
        let results = experts(&routed.expanded_x, &groups)?;

        groups.expect_rows(&moe_token_unpermute::OPERATOR, &results)?;
        let places = &routed.expanded_row_idx;
        let options = moe_token_unpermute::Options::new().probs(&best.y);
        // SAFETY: every choice is of an active expert, so its place is one of the rows.
        Ok(unsafe { moe_token_unpermute::call_unchecked(device, &results, places, &options) }?.out)
    }
}
