//! A router's choice of experts, and its gradient.
//!
//! It computes in f64. A row is short, and in f32 a near tie would often go the other way.

use bytemuck::{cast_slice, cast_slice_mut};

use super::DType;
use super::extreme::Extreme;
use super::lanes::{Lane, Lanes};
use super::number::{F64, Number};
use super::sort::find_order;
use super::view::{View, ViewMut};
use crate::error::{Result, invalid};
use crate::scratch::Scratch;
use crate::simd::select::{find_greatest, sigmoids, softmax};
use crate::{Cpu, Level};

/// A logit takes about as long as so many elements of a plain loop.
const COST: usize = 16;

/// How logits become the weights of the chosen experts.
#[derive(Clone, Copy, Debug)]
pub struct Weighting {
    /// Whether the probabilities are sigmoids, rather than a softmax.
    pub sigmoid: bool,
    /// If the weights are divided by their sum: what is added to that.
    pub epsilon: Option<f64>,
    /// The factor of the result.
    pub scale: f64,
}

/// The experts form equal groups, and only the best groups compete.
#[derive(Clone, Copy, Debug)]
pub struct Grouping {
    /// How many groups there are.
    pub count: usize,
    /// How many of them compete.
    pub kept: usize,
    /// How many of its best scores a group is ranked by.
    pub ranked_by: usize,
}

/// Chooses the experts with the greatest probability plus bias. Of equals, the first wins.
#[derive(Clone, Copy, Debug)]
pub struct Gating<'a> {
    /// `[.., E]`.
    pub logits: View<'a>,
    /// `[E]`.
    pub bias: Option<View<'a>>,
    /// Without it, all experts compete.
    pub grouping: Option<Grouping>,
    /// What the chosen experts get.
    pub weighting: Weighting,
}

impl Gating<'_> {
    /// Writes `weights` and `experts`, `[.., K]`, and perhaps all `probabilities`, `[.., E]`.
    pub fn run(
        &self,
        cpu: Cpu,
        mut weights: ViewMut,
        mut experts: ViewMut,
        probabilities: Option<ViewMut>,
    ) -> Result {
        let (Some((&count, tokens)), Some(&chosen)) =
            (self.logits.shape().split_last(), experts.shape().last())
        else {
            return invalid("logits", "and `experts` must have an axis");
        };
        weights.expect_shape("weights", experts.shape())?;
        self.check(count, chosen)?;
        let mut probabilities = match probabilities {
            Some(given) => given
                .expect_shape("probabilities", self.logits.shape())
                .map(|()| given),
            None => ViewMut::packed(DType::F64, &[tokens, &[0]].concat(), &mut []),
        }?;
        let no_bias = View::packed(DType::F64, &[0], &[])?;
        let lanes = Lanes {
            axes: &[tokens.len()],
            inputs: [self.logits, self.bias.unwrap_or(no_bias)],
            outputs: [weights.reborrow(), probabilities.reborrow()],
            indices: Some(experts.reborrow()),
        };
        lanes.run_at_cost(cpu, COST, &|lane| self.choose(cpu.level, lane))
    }

    fn check(&self, count: usize, chosen: usize) -> Result {
        if let Some(bias) = self.bias {
            bias.expect_shape("bias", &[count])?;
        }
        let mut competing = count;
        if let Some(grouping) = self.grouping {
            let members = count / grouping.count.max(1);
            let fits = members * grouping.count == count && grouping.kept <= grouping.count;
            if !fits || !(1..=members).contains(&grouping.ranked_by) {
                return invalid("grouping", format!("does not fit {count} experts"));
            }
            competing = members * grouping.kept;
        }
        if chosen > competing {
            return invalid("experts", format!("must be at most {competing}"));
        }
        Ok(())
    }

    fn choose(&self, level: Level, lane: Lane<F64, 2, 2>) -> Result {
        let [logits, bias] = lane.inputs;
        let [weights, saved] = lane.outputs;
        let mut scratch = Scratch::new(2 * logits.len())?;
        let (p, scores) = scratch.split_at_mut(logits.len());
        self.weighting.probabilities(level, logits, p);
        saved.copy_from_slice(&p[..saved.len()]);
        scores.copy_from_slice(p);
        for (score, &bias) in scores.iter_mut().zip(bias) {
            *score = *score + bias;
        }
        match self.grouping {
            Some(grouping) if grouping.kept < grouping.count => {
                grouping.find_best(level, scores, lane.indices)?;
            }
            _ => find_best(level, scores, lane.indices)?,
        }
        let chosen = lane.indices.iter().map(|&expert| p[expert as usize]);
        let total = self.weighting.divisor(chosen.clone());
        for (weight, p) in weights.iter_mut().zip(chosen) {
            *weight = p / total * self.weighting.scale;
        }
        Ok(())
    }
}

/// Fills `places` with those of the greatest `scores`, from the greatest on.
fn find_best(level: Level, scores: &[F64], places: &mut [i64]) -> Result {
    if find_greatest(level, cast_slice(scores), places) {
        return Ok(());
    }
    find_order(Extreme::Max, scores, places)
}

impl Grouping {
    /// It moves the scores of the groups that compete to the front.
    fn find_best(self, level: Level, scores: &mut [F64], experts: &mut [i64]) -> Result {
        let members = scores.len() / self.count;
        let mut ranks = Scratch::new(self.count)?;
        let mut places = Scratch::new(self.ranked_by + self.kept)?;
        let (best, kept) = places.split_at_mut(self.ranked_by);
        for (rank, group) in ranks.iter_mut().zip(scores.chunks(members)) {
            find_best(level, group, best)?;
            *rank = total(best.iter().map(|&at| group[at as usize]));
        }
        find_best(level, &ranks, kept)?;
        kept.sort_unstable();
        for (place, &group) in kept.iter().enumerate() {
            let first = group as usize * members;
            scores.copy_within(first..first + members, place * members);
        }
        find_best(level, &scores[..self.kept * members], experts)?;
        let members = members as i64;
        for expert in experts {
            *expert = kept[(*expert / members) as usize] * members + *expert % members;
        }
        Ok(())
    }
}

impl Weighting {
    fn probabilities(self, level: Level, logits: &[F64], out: &mut [F64]) {
        let function = if self.sigmoid { sigmoids } else { softmax };
        function(level, cast_slice(logits), cast_slice_mut(out));
    }

    fn divisor(self, chosen: impl Iterator<Item = F64>) -> F64 {
        self.epsilon
            .map_or(F64::ONE, |epsilon| total(chosen) + epsilon)
    }

    /// Writes the gradient of the logits, `[M, E]`, from their `probabilities` and from the
    /// gradient of the weights of `experts`, `[M, K]`.
    pub fn backward(
        self,
        cpu: Cpu,
        probabilities: View,
        experts: View,
        grad: View,
        mut out: ViewMut,
    ) -> Result {
        out.expect_shape("out", probabilities.shape())?;
        grad.expect_shape("grad", experts.shape())?;
        let lanes = Lanes {
            axes: &[1],
            inputs: [probabilities, experts, grad],
            outputs: [out.reborrow()],
            indices: None,
        };
        lanes.run(cpu, &|lane: Lane<F64, 3, 1>| {
            let [p, experts, grad] = lane.inputs;
            let [out] = lane.outputs;
            if !(experts.iter()).all(|expert| (0.0..p.len() as f64).contains(&expert.0)) {
                return invalid("experts", format!("must be below {}", p.len()));
            }
            let experts = experts.iter().map(|expert| expert.0 as usize);
            let pairs = experts.zip(grad.iter().map(|&grad| grad * self.scale));
            let divisor = self.divisor(pairs.clone().map(|(expert, _)| p[expert]));
            let shared = match self.epsilon {
                Some(_) => total(pairs.clone().map(|(expert, grad)| grad * p[expert])) / divisor,
                None => F64::ZERO,
            };
            out.fill(F64::ZERO);
            for (expert, grad) in pairs {
                out[expert] = out[expert] + (grad - shared) / divisor;
            }
            let mean = total(out.iter().zip(p).map(|(&grad, &p)| grad * p));
            for (out, &p) in out.iter_mut().zip(p) {
                *out = p * if self.sigmoid {
                    (F64::ONE - p) * *out
                } else {
                    *out - mean
                };
            }
            Ok(())
        })
    }
}

fn total(values: impl Iterator<Item = F64>) -> F64 {
    values.fold(F64::ZERO, |total, value| total + value)
}
