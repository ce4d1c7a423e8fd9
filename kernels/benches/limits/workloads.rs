//! Each kernel on bf16 inputs of a model's size, into outputs that exist already.

use ascend_ops_kernels::Floats::{BF16, F32};
use ascend_ops_kernels::*;
use half::bf16;
use rand::{Rng, SeedableRng};

use crate::memory::Buffer;

pub const HIDDEN: usize = 7168;
pub const STREAMS: usize = 4;
pub const STREAM_WIDTH: usize = 4096;
pub const LOGITS: usize = STREAMS * (STREAMS + 2);
const TOKEN: usize = STREAMS * STREAM_WIDTH;
const ITERATIONS: usize = 20;
const EPS: f64 = 1e-6;

pub type Kernel = Box<dyn FnMut(Cpu) + Send>;

pub struct Workload {
    pub name: &'static str,
    pub rows: &'static [usize],
    pub prepare: fn(usize) -> Kernel,
}

macro_rules! workloads {
    ($($name:ident: $rows:expr,)*) => {
        pub const WORKLOADS: &[Workload] = &[$(Workload { name: stringify!($name), rows: &$rows, prepare: $name }),*];
    };
}

workloads! {
    add_rms_norm_dynamic_quant: [1, 48, 4096],
    rms_norm: [48, 4096],
    add_rms_norm: [48, 4096],
    dynamic_quant: [48, 4096],
    swiglu: [48, 4096],
    mhc_pre_sinkhorn: [1, 48, 2048],
    mhc_pre_sinkhorn_backward: [2048],
    mhc_post: [48, 2048],
    mhc_post_backward: [2048],
    quant_matmul: [1, 48, 512],
    quant_matmul_transposed: [1, 48, 512],
    repeat_interleave_rows: [4096],
    repeat_interleave_columns: [4096],
    attention: [1024],
    attention_backward: [1024],
}

fn random<T: Copy>(len: usize, convert: impl Fn(f32) -> T) -> Buffer<T> {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(len as u64);
    let pattern: Vec<_> = (0..10_007)
        .map(|_| convert(rng.random_range(-1.0..1.0)))
        .collect();
    Buffer::cycled(len, &pattern)
}

fn halves<const N: usize>(lens: [usize; N]) -> [Buffer<bf16>; N] {
    lens.map(|len| random(len, bf16::from_f32))
}

fn singles<const N: usize>(lens: [usize; N]) -> [Buffer<f32>; N] {
    lens.map(|len| random(len, |value| 0.5 + value / 4.0))
}

fn kernel(mut run: impl FnMut(Cpu) -> Result + Send + 'static) -> Kernel {
    Box::new(move |cpu| run(cpu).expect("the sizes agree"))
}

/// Room for int8 rows.
struct Codes(Buffer<u8>, Vec<f32>);

impl Codes {
    fn new(rows: usize) -> Self {
        Self(Buffer::cycled(rows * HIDDEN, &[0]), vec![0.0; rows])
    }

    fn out(&mut self) -> Quantized<'_> {
        Quantized {
            kind: QuantType::Int8,
            values: &mut self.0,
            scales: &mut self.1,
        }
    }
}

pub fn add_rms_norm_dynamic_quant(rows: usize) -> Kernel {
    let [x1, x2, mut sum] = halves([rows * HIDDEN; 3]);
    let [gamma, smooth] = halves([HIDDEN; 2]);
    let mut codes = Codes::new(rows);
    kernel(move |cpu| {
        let [x1, x2, gamma, smooth] = [&x1, &x2, &gamma, &smooth].map(|x| BF16(x));
        let smooth = [Some(smooth), None];
        let kernel = AddRmsNormDynamicQuant {
            x1,
            x2,
            gamma,
            beta: None,
            smooth,
            epsilon: EPS,
        };
        kernel.run(cpu, FloatsMut::BF16(&mut sum), [Some(codes.out()), None])
    })
}

fn rms_norm(rows: usize) -> Kernel {
    let [x, mut y] = halves([rows * HIDDEN; 2]);
    let [gamma] = halves([HIDDEN]);
    let [mut rstd] = singles([rows]);
    kernel(move |cpu| {
        let [x, gamma] = [BF16(&x), BF16(&gamma)];
        RmsNorm {
            x,
            gamma,
            epsilon: EPS,
        }
        .run(cpu, FloatsMut::BF16(&mut y), &mut rstd)
    })
}

fn add_rms_norm(rows: usize) -> Kernel {
    let [x1, x2, mut y, mut sum] = halves([rows * HIDDEN; 4]);
    let [gamma] = halves([HIDDEN]);
    let [mut rstd] = singles([rows]);
    kernel(move |cpu| {
        let [x1, x2, gamma] = [&x1, &x2, &gamma].map(|x| BF16(x));
        let [y, sum] = [&mut y, &mut sum].map(|out| FloatsMut::BF16(out));
        AddRmsNorm {
            x1,
            x2,
            gamma,
            epsilon: EPS,
        }
        .run(cpu, y, &mut rstd, sum)
    })
}

fn dynamic_quant(rows: usize) -> Kernel {
    let [x] = halves([rows * HIDDEN]);
    let mut codes = Codes::new(rows);
    kernel(move |cpu| {
        DynamicQuant {
            x: BF16(&x),
            smooth: None,
            group_ends: None,
        }
        .run(cpu, codes.out())
    })
}

fn swiglu(rows: usize) -> Kernel {
    let half = HIDDEN / 2;
    let [x, mut out] = halves([rows * HIDDEN, rows * half]);
    kernel(move |cpu| SwiGlu { x: BF16(&x), half }.run(cpu, FloatsMut::BF16(&mut out)))
}

fn weights([phi, alpha, bias]: &[Buffer<f32>; 3]) -> MhcWeights<'_> {
    MhcWeights { phi, alpha, bias }
}

pub fn mhc_pre_sinkhorn(tokens: usize) -> Kernel {
    let [x, mut h_in] = halves([tokens * TOKEN, tokens * STREAM_WIDTH]);
    let [mut h_post, mut h_res] = singles([tokens * STREAMS, tokens * STREAMS * STREAMS]);
    let [alpha, bias] = singles([3, LOGITS]);
    let parameters = [random(LOGITS * TOKEN, |value| value / 128.0), alpha, bias];
    kernel(move |cpu| {
        let kernel = MhcPre {
            shape: [tokens, STREAMS, STREAM_WIDTH],
            x: BF16(&x),
            weights: weights(&parameters),
            iterations: ITERATIONS,
            hc_eps: EPS,
            norm_eps: EPS,
            clamp: None,
        };
        let h_in = FloatsMut::BF16(&mut h_in);
        let h_post = &mut *h_post;
        let h_res = &mut *h_res;
        kernel.run(
            cpu,
            MhcPreOutputs {
                h_in,
                h_post,
                h_res,
                saved: None,
                logits: None,
            },
        )
    })
}

fn mhc_pre_sinkhorn_backward(tokens: usize) -> Kernel {
    let [x, mut grad_x, grad_h_in] = halves([TOKEN, TOKEN, STREAM_WIDTH].map(|len| tokens * len));
    let [parameters, mut grads] = [(); 2].map(|()| singles([LOGITS * TOKEN, 3, LOGITS]));
    let [gates, cells, steps] = [tokens * STREAMS, tokens * STREAMS * STREAMS, 2 * ITERATIONS];
    let inputs = singles([
        gates,
        cells,
        tokens * LOGITS,
        tokens,
        steps * gates,
        steps * cells,
    ]);
    kernel(move |cpu| {
        let [
            h_pre,
            grad_h_res,
            hc_before_norm,
            inv_rms,
            sum_out,
            norm_out,
        ] = inputs.each_ref().map(|input| &**input);
        let kernel = MhcPreBackward {
            shape: [tokens, STREAMS, STREAM_WIDTH],
            grad_h_in: BF16(&grad_h_in),
            grad_h_post: h_pre,
            grad_h_res,
            x: BF16(&x),
            weights: weights(&parameters),
            saved: MhcPreSaved {
                h_pre,
                hc_before_norm,
                inv_rms,
                sum_out,
                norm_out,
            },
            hc_eps: EPS,
            clamp: None,
        };
        let x = FloatsMut::BF16(&mut grad_x);
        let [phi, alpha, bias] = &mut grads;
        kernel.run(
            cpu,
            MhcPreGradients {
                x,
                phi,
                alpha,
                bias,
            },
        )
    })
}

/// Tensors with the shapes of the inputs of [`MhcPost`].
struct PostTensors(usize, [Buffer<bf16>; 2], [Buffer<f32>; 2]);

impl PostTensors {
    fn new(tokens: usize) -> Self {
        let gates = singles([tokens * STREAMS * STREAMS, tokens * STREAMS]);
        Self(
            tokens,
            halves([tokens * TOKEN, tokens * STREAM_WIDTH]),
            gates,
        )
    }

    fn kernel(&self) -> MhcPost<'_> {
        let Self(tokens, [x, h_out], [h_res, h_post]) = self;
        let shape = [*tokens, STREAMS, STREAM_WIDTH];
        MhcPost {
            shape,
            x: BF16(x),
            h_res: Some(h_res),
            h_out: BF16(h_out),
            h_post,
        }
    }
}

fn mhc_post(tokens: usize) -> Kernel {
    let inputs = PostTensors::new(tokens);
    let [mut y] = halves([tokens * TOKEN]);
    kernel(move |cpu| inputs.kernel().run(cpu, FloatsMut::BF16(&mut y)))
}

fn mhc_post_backward(tokens: usize) -> Kernel {
    let ([inputs, mut grads], [grad_y]) =
        ([tokens; 2].map(PostTensors::new), halves([tokens * TOKEN]));
    kernel(move |cpu| {
        let PostTensors(_, streams, [h_res, h_post]) = &mut grads;
        let [x, h_out] = streams.each_mut().map(|out| FloatsMut::BF16(out));
        inputs.kernel().backward(
            cpu,
            BF16(&grad_y),
            MhcPostGradients {
                x,
                h_res,
                h_out,
                h_post,
            },
        )
    })
}

fn matmul(rows: usize, transposed: bool) -> Kernel {
    const WIDTH: usize = 4096;
    let [x, weights] =
        [rows, WIDTH].map(|rows| random(rows * WIDTH, |value| (value * 128.0) as i8));
    let [scale, token_scale] = singles([WIDTH, rows]);
    let [mut out] = halves([rows * WIDTH]);
    kernel(move |cpu| {
        let kernel = QuantMatmul {
            sizes: [rows, WIDTH, WIDTH],
            x: &x,
            weights: &weights,
            transposed,
            scale: F32(&scale),
            token_scale: Some(&token_scale),
            bias: None,
        };
        kernel.run(cpu, FloatsMut::BF16(&mut out))
    })
}

fn quant_matmul(rows: usize) -> Kernel {
    matmul(rows, false)
}

fn quant_matmul_transposed(rows: usize) -> Kernel {
    matmul(rows, true)
}

fn repeat_thrice(shape: [usize; 3]) -> Kernel {
    let bytes: usize = shape.iter().product();
    let [input, mut out] = [bytes, 3 * bytes].map(|len| Buffer::cycled(len, &[1]));
    kernel(move |cpu| {
        RepeatInterleave {
            input: &input,
            shape,
            repeats: Repeats::All(3),
        }
        .run(cpu, &mut out)
    })
}

fn repeat_interleave_rows(rows: usize) -> Kernel {
    repeat_thrice([1, rows, 1024 * size_of::<bf16>()])
}

fn repeat_interleave_columns(rows: usize) -> Kernel {
    repeat_thrice([rows, 1024, size_of::<bf16>()])
}

/// Four query heads and one key head of 128, over one causal sequence.
fn causal(tokens: usize, is_backward: bool) -> Kernel {
    use loops::{Attention, DType, Saved, Sequence, View, ViewMut, Window};

    let [rows, keys] = [4, 1].map(|heads| [1, tokens, heads, 128]);
    let [of_rows, of_keys] = [rows, keys].map(|shape| shape.iter().product());
    let [query, key, value, out] = halves([of_rows, of_keys, of_keys, of_rows]);
    let mut results = halves([of_rows, of_keys, of_keys]);
    let mut statistics = vec![[8.0, 100.0]; 4 * tokens];
    kernel(move |cpu| {
        let view = |shape: &[usize], values| {
            View::packed(DType::BF16, shape, bytemuck::cast_slice::<bf16, _>(values))
        };
        let attention = Attention {
            query: view(&rows, &query)?,
            key: view(&keys, &key)?,
            value: view(&keys, &value)?,
            rope: None,
            sequences: vec![Sequence {
                batch: 0,
                queries: 0..tokens,
                keys: 0..tokens,
            }],
            pages: None,
            scale: 0.125,
            window: Window {
                after: 0,
                ..Window::ALL
            },
            mask: None,
            bias: None,
            sinks: None,
            dropout: None,
        };
        let [first, second, third] = results
            .each_mut()
            .map(|values| bytemuck::cast_slice_mut::<bf16, _>(values));
        let first = ViewMut::packed(DType::BF16, &rows, first)?;
        if !is_backward {
            return attention.run(cpu, first, &mut statistics);
        }
        let out = view(&rows, &out)?;
        let saved = Saved {
            out,
            grad: out,
            statistics: &statistics,
        };
        let [second, third] =
            [second, third].map(|bytes| ViewMut::packed(DType::BF16, &keys, bytes));
        attention.backward(cpu, saved, [first, second?, third?])
    })
}

fn attention(tokens: usize) -> Kernel {
    causal(tokens, false)
}

fn attention_backward(tokens: usize) -> Kernel {
    causal(tokens, true)
}
