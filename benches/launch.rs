//! The host's cost of one launch, beside the bare C calls that it has to make.
//!
//! `cargo bench --bench launch` runs the fused quantiser on f16 `[4, 16]`, on the emulator with its
//! kernels switched off. The ways of calling take turns in batches, and the median batch counts.

#[path = "../tests/host/allocations.rs"]
mod allocations;

use std::ffi::c_void;
use std::hint::black_box;
use std::time::Instant;
use std::{mem, ptr};

use ascend_ops::ops::add_rms_norm_dynamic_quant::{self as fused, Options, Outputs};
use ascend_ops::runtime::Launch;
use ascend_ops::{DType, Device, Tensor, sys};
use ascend_ops_emulator::Emulator;

const ROUNDS: usize = 2000;
const BATCH: usize = 100;
const TARGET_MICROSECONDS: f64 = 0.3;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

type Desc = *const sys::aclTensor;
#[rustfmt::skip]
type PhaseOne = unsafe extern "C" fn(
    Desc, Desc, Desc, Desc, Desc, Desc, f64, *const sys::aclBoolArray,
    Desc, Desc, Desc, Desc, Desc,
    *mut u64, *mut *mut sys::aclOpExecutor,
) -> sys::aclnnStatus;

/// The arguments of `aclCreateTensor`, worked out ahead.
struct Described {
    shape: Vec<i64>,
    strides: Vec<i64>,
    dtype: sys::aclDataType,
    capacity: i64,
    base: *mut c_void,
}

impl From<&Tensor> for Described {
    fn from(tensor: &Tensor) -> Self {
        let signed = |values: &[usize]| values.iter().map(|&value| value as i64).collect();
        Self {
            shape: signed(tensor.shape()),
            strides: signed(tensor.layout().strides()),
            dtype: tensor.dtype().to_acl(),
            capacity: tensor.numel() as i64,
            base: tensor.as_raw().expect("it has data").0,
        }
    }
}

/// The least that any host layer does: no check, lookup, lock or allocation.
struct Bare<'a> {
    acl: &'a sys::Functions,
    phase_one: PhaseOne,
    phase_two: sys::PhaseTwo,
    tensors: [Described; 8],
    workspace: *mut c_void,
    stream: sys::aclrtStream,
}

impl<'a> Bare<'a> {
    fn new(emulator: &Emulator, call: &'a Call, workspace: &Tensor) -> Option<Self> {
        let phase_one = emulator.function("aclnnAddRmsNormDynamicQuantV2GetWorkspaceSize")?;
        let phase_two = emulator.function("aclnnAddRmsNormDynamicQuantV2")?;
        let [x1, x2, gamma] = &call.inputs;
        let out = &call.outputs;
        let tensors = [
            x1,
            x2,
            gamma,
            &out.y1,
            &out.y2,
            &out.x_out,
            &out.scale1,
            &out.scale2,
        ];
        Some(Self {
            acl: call.npu.cann()?.functions(),
            // SAFETY: this is its prototype.
            phase_one: unsafe { mem::transmute::<*mut c_void, PhaseOne>(phase_one.as_ptr()) },
            // SAFETY: every second phase has this prototype.
            phase_two: unsafe { mem::transmute::<*mut c_void, sys::PhaseTwo>(phase_two.as_ptr()) },
            tensors: tensors.map(Described::from),
            workspace: workspace.as_raw()?.0,
            stream: call.npu.raw_stream()?,
        })
    }

    fn launch(&self) {
        let mut size = 0;
        let mut executor = ptr::null_mut();
        let none = ptr::null();
        // SAFETY: the prototypes are CANN's, the context is current, and `main` keeps the memory.
        unsafe {
            let made = self.tensors.each_ref().map(|tensor| {
                let Described {
                    shape,
                    strides,
                    dtype,
                    capacity,
                    base,
                } = tensor;
                let rank = shape.len() as u64;
                let format = sys::ACL_FORMAT_ND;
                let create = self.acl.aclCreateTensor;
                create(
                    shape.as_ptr(),
                    rank,
                    *dtype,
                    strides.as_ptr(),
                    0,
                    format,
                    capacity,
                    1,
                    *base,
                )
            });
            let [x1, x2, gamma, y1, y2, x_out, scale1, scale2] = made;
            #[rustfmt::skip]
            let status = (self.phase_one)(
                x1, x2, gamma, none, none, none, 1e-6, none.cast(),
                y1, y2, x_out, scale1, scale2,
                &mut size, &mut executor,
            );
            assert_eq!(status, 0);
            assert_eq!(
                (self.phase_two)(self.workspace, size, executor, self.stream),
                0
            );
            for tensor in made {
                (self.acl.aclDestroyTensor)(tensor);
            }
        }
    }
}

struct Way<'a> {
    name: &'static str,
    launch: &'a mut dyn FnMut() -> ascend_ops::Result<()>,
    /// Per launch, for each batch.
    microseconds: Vec<f64>,
    heap_allocations: usize,
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn report(ways: &[Way<'_>], device_allocations: usize) {
    let bare = &ways[0].microseconds;
    println!(
        "{:<22}{:>8}{:>12}{:>8}{:>18}",
        "", "µs", "over bare", "ratio", "heap allocations"
    );
    let extra = |way: &Way<'_>| {
        median(
            way.microseconds
                .iter()
                .zip(bare)
                .map(|(own, bare)| own - bare),
        )
    };
    for way in ways {
        let name = way.name;
        let time = median(way.microseconds.iter().copied());
        let extra = extra(way);
        let ratio = median(
            way.microseconds
                .iter()
                .zip(bare)
                .map(|(own, bare)| own / bare),
        );
        let allocations = way.heap_allocations as f64 / (ROUNDS * BATCH) as f64;
        println!("{name:<22}{time:>8.3}{extra:>12.3}{ratio:>8.2}{allocations:>18.2}");
    }
    println!("device allocations once warm: {device_allocations}");
    let allocates = ways[1].heap_allocations > ways[0].heap_allocations || device_allocations > 0;
    let verdict = if extra(&ways[1]) <= TARGET_MICROSECONDS && !allocates {
        "met"
    } else {
        "MISSED"
    };
    println!(
        "target for call_into, {TARGET_MICROSECONDS} µs over bare and no allocation: {verdict}"
    );
}

/// The tensors of one call.
#[derive(Clone)]
struct Call {
    npu: Device,
    inputs: [Tensor; 3],
    outputs: Outputs,
}

impl Call {
    fn new(npu: Device) -> ascend_ops::Result<Self> {
        let zeros = |shape: &[usize]| Tensor::zeros(&npu, DType::F16, shape);
        let [x1, x2, gamma] = [zeros(&[4, 16])?, zeros(&[4, 16])?, zeros(&[16])?];
        let outputs = fused::infer(&x1, &x2, &gamma, &Options::new())?.zeros_on(&npu)?;
        Ok(Self {
            npu,
            inputs: [x1, x2, gamma],
            outputs,
        })
    }

    fn call_into(&mut self, options: &Options<'_>) -> ascend_ops::Result<()> {
        let [x1, x2, gamma] = &self.inputs;
        fused::call_into(&self.npu, x1, x2, gamma, options, &mut self.outputs)
    }

    fn prepare(&mut self) -> ascend_ops::Result<Option<Launch>> {
        let [x1, x2, gamma] = &self.inputs;
        fused::prepare(&self.npu, x1, x2, gamma, &Options::new(), &mut self.outputs)
    }

    fn call(&self) -> ascend_ops::Result<Outputs> {
        let [x1, x2, gamma] = &self.inputs;
        fused::call(&self.npu, x1, x2, gamma, &Options::new())
    }
}

fn main() -> Result {
    let emulator = Emulator::builder().no_compute(true).build()?;
    // The bare calls need a stream's handle. Once that is out, the stream might be capturing a
    // graph, and each of our launches has to ask. So the other stream is from a `Cann` of its own.
    let own = Call::new(emulator.device(0)?)?;
    let mut shared = Call::new(emulator.device(0)?)?;
    let streams = [own.npu.clone(), shared.npu.clone()];
    let synchronize = || streams.iter().try_for_each(Device::synchronize);
    let workspace_size = shared
        .prepare()?
        .map_or(0, |launch| launch.workspace_size());
    let workspace = Tensor::zeros(&shared.npu, DType::U8, &[workspace_size])?;
    let bare =
        Bare::new(&emulator, &shared, &workspace).ok_or("the emulator lacks the operator")?;

    let mut direct = own.clone();
    let mut in_phases = own.clone();
    let mut beside_bare = shared.clone();
    // A thread skips the rules for a kind of call that it has just accepted. A new epsilon each
    // time makes every call the first of its kind.
    let options = Options::new();
    let mut epsilon = 1e-6;
    let mut novel = own.clone();
    let launches: [(_, &mut dyn FnMut() -> ascend_ops::Result<()>); 6] = [
        ("bare C calls", &mut || {
            black_box(&bare).launch();
            Ok(())
        }),
        ("call_into", &mut || {
            black_box(&mut direct).call_into(&options)
        }),
        ("  on a shared stream", &mut || {
            black_box(&mut beside_bare).call_into(&options)
        }),
        ("  first of its kind", &mut || {
            epsilon += 1e-12;
            black_box(&mut novel).call_into(&options.epsilon(epsilon))
        }),
        ("prepare and submit", &mut || {
            black_box(&mut in_phases)
                .prepare()?
                .map_or(Ok(()), Launch::submit)
        }),
        ("call, new outputs", &mut || {
            black_box(&own).call().map(drop)
        }),
    ];
    let mut ways = launches.map(|(name, launch)| Way {
        name,
        launch,
        microseconds: Vec::new(),
        heap_allocations: 0,
    });
    for way in &mut ways {
        (0..BATCH).try_for_each(|_| (way.launch)())?;
        synchronize()?;
    }
    let warm = emulator.counts();
    for _ in 0..ROUNDS {
        for way in &mut ways {
            let before = allocations::so_far();
            let start = Instant::now();
            (0..BATCH).try_for_each(|_| (way.launch)())?;
            let elapsed = start.elapsed();
            way.heap_allocations += allocations::so_far() - before;
            way.microseconds
                .push(elapsed.as_secs_f64() * 1e6 / BATCH as f64);
            synchronize()?;
        }
    }
    let end = emulator.counts();
    assert_eq!(end.launches - warm.launches, ways.len() * ROUNDS * BATCH);
    assert_eq!(emulator.misuses(), []);
    report(&ways, end.mallocs - warm.mallocs);
    Ok(())
}
