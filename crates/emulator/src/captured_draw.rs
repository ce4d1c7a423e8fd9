//! The draws that torch_npu captures in a graph, whose seed and offset are on the device.
//!
//! A replay must give the numbers of the eager call, so the core operator draws them, and not PyTorch.

use ascend_ops::aten::{multinomial, normal_in_place, random_in_place, uniform_in_place};
use ascend_ops::op::Value::{self, Bool, Float, Int};
use ascend_ops::{DType, Device, Result, Tensor};

#[derive(Clone, Copy)]
pub(crate) enum CapturedDraw {
    Normal,
    Uniform,
    Random,
    Multinomial,
}

impl CapturedDraw {
    pub fn named(function: &str) -> Option<Self> {
        match function {
            "aclnnInplaceNormalTensor" => Some(Self::Normal),
            "aclnnInplaceUniformTensor" => Some(Self::Uniform),
            "aclnnInplaceRandomTensor" => Some(Self::Random),
            "aclnnMultinomialTensor" => Some(Self::Multinomial),
            _ => None,
        }
    }

    /// Computes a call that has passed its spec's rules. The tensors are on the host.
    pub fn run(self, args: &[Value]) -> Result<()> {
        let tensor = |at: usize| args[at].tensor().expect("the spec requires it").clone();
        let Int(within_graph) = args[5] else {
            unreachable!("the spec has the offset there")
        };
        let seed = sum(&tensor(3), 0)?;
        let offset = sum(&tensor(4), within_graph)?;
        let cpu = &Device::cpu();
        let first = &mut tensor(0);
        match (self, args[1], args[2]) {
            (Self::Normal, Float(mean), Float(std)) => {
                let options = normal_in_place::Options::new().mean(mean).std(std);
                normal_in_place::call(cpu, first, &options.seed(seed).offset(offset)).map(drop)
            }
            (Self::Uniform, Float(low), Float(high)) => {
                let options = uniform_in_place::Options::new().from(low).to(high);
                uniform_in_place::call(cpu, first, &options.seed(seed).offset(offset)).map(drop)
            }
            (Self::Random, Int(low), Int(high)) => {
                let options = random_in_place::Options::new().seed(seed).offset(offset);
                random_in_place::call(cpu, first, low, high, &options).map(drop)
            }
            (Self::Multinomial, Int(count), Bool(again)) => {
                let options = multinomial::Options::new();
                let drawn = multinomial::call(cpu, first, count, again, seed, offset, &options)?;
                tensor(6).copy_from(&drawn.out)
            }
            _ => unreachable!("the spec has these types"),
        }
    }
}

/// `start` plus all the words. On a 950, the base of an offset may be two, of which the first is 0.
fn sum(words: &Tensor, start: i64) -> Result<i64> {
    let words = match words.dtype() {
        DType::U64 => words.view_dtype(DType::I64)?,
        _ => words.to_dtype(DType::I64)?,
    };
    Ok(words.to_vec()?.into_iter().fold(start, i64::wrapping_add))
}
