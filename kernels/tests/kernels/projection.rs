use ascend_ops_kernels::{Floats, FloatsMut, MhcPre, MhcPreOutputs, MhcPreSaved, MhcWeights};
use rand::Rng;

use crate::{cpus, random};

/// Small whole numbers, whose sums of products are exact in any order.
fn check(shape @ [tokens, n, c]: [usize; 3]) {
    let k = n * (n + 2);
    let width = n * c;
    let [x, phi] = [tokens * width + 1, k * width]
        .map(|len| random(len, |rng| f32::from(rng.random_range(-9..=9_i8))));
    let x = &x[1..];
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let mut products = Vec::new();
    let mut inverse_norms = Vec::new();
    for token in x.chunks(width) {
        products.extend(phi.chunks(width).map(|row| dot(token, row)));
        let mean = f64::from(dot(token, token)) / width as f64;
        inverse_norms.push((mean + 1.0).sqrt().recip() as f32);
    }
    let kernel = MhcPre {
        shape,
        x: Floats::F32(x),
        weights: MhcWeights {
            phi: &phi,
            alpha: &[0.01; 3],
            bias: &vec![0.0; k],
        },
        iterations: 1,
        hc_eps: 1e-6,
        norm_eps: 1.0,
        clamp: None,
    };
    for cpu in cpus() {
        let mut outputs =
            [c, n, n * n, n, k, 1, 2 * n, 2 * n * n].map(|len| vec![0.0; tokens * len]);
        let [
            h_in,
            h_post,
            h_res,
            h_pre,
            hc_before_norm,
            inv_rms,
            sum_out,
            norm_out,
        ] = outputs.each_mut().map(Vec::as_mut_slice);
        let saved = MhcPreSaved {
            h_pre,
            hc_before_norm,
            inv_rms,
            sum_out,
            norm_out,
        };
        let into = MhcPreOutputs {
            h_in: FloatsMut::F32(h_in),
            h_post,
            h_res,
            saved: Some(saved),
            logits: None,
        };
        kernel.run(cpu, into).unwrap();
        assert_eq!(outputs[4], products, "{}: {shape:?}", cpu.level);
        assert_eq!(outputs[5], inverse_norms, "{}: {shape:?}", cpu.level);
    }
}

#[test]
fn projections_and_norms_are_exact_across_the_edges_of_tiles_spans_and_batches() {
    for n in 1..=5 {
        for tokens in [1, 4, 7, 13] {
            check([tokens, n, 1100 / n]);
        }
    }
    check([8, 4, 1031]);
    check([151, 4, 40]);
}
