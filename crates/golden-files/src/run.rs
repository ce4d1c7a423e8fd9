//! Makes a call on a device, and saves what it gives.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ascend_ops::Tensor;

use crate::call::Call;
use crate::device::OpenDevice;
use crate::files::{self, CallInfo, Destination, OutputFormat, TensorSet, TensorType};

/// Where the outputs go, and the inputs if they are saved.
pub struct Destinations {
    pub outputs: Destination,
    pub inputs: Option<Destination>,
    /// The files that the inputs come from.
    read: Vec<PathBuf>,
}

/// What was written.
pub struct Saved {
    pub inputs: Vec<(String, TensorType)>,
    pub outputs: Vec<(String, TensorType)>,
    pub info: CallInfo,
}

impl Destinations {
    /// Refuses places that would spoil an input or each other. Inputs that come from no files are
    /// saved beside the outputs, unless they have a place of their own.
    pub fn new(
        outputs: &Path,
        inputs: Option<&Path>,
        format: Option<OutputFormat>,
        sets: &[TensorSet],
    ) -> Result<Self> {
        let read: Vec<_> = sets.iter().flat_map(|set| &set.files).cloned().collect();
        let outputs = Destination::new(outputs, format)?;
        let inputs = match inputs {
            Some(path) => Some(Destination::new(path, format)?),
            None => sets.is_empty().then(|| outputs.for_inputs()).transpose()?,
        };
        let saved = inputs.as_ref().map(|inputs| &inputs.path);
        for path in read.iter().chain(saved) {
            ensure!(
                !outputs.covers(path),
                "the outputs would replace or mix with the input {}; name another place",
                path.display()
            );
        }
        for path in read.iter().chain([&outputs.path]) {
            ensure!(
                !inputs.as_ref().is_some_and(|inputs| inputs.covers(path)),
                "--save-inputs would replace or mix with {}",
                path.display()
            );
        }
        Ok(Self {
            outputs,
            inputs,
            read,
        })
    }
}

/// `seed` is what the inputs were drawn from, if they were.
pub fn run(
    call: &Call,
    device: &OpenDevice,
    to: &Destinations,
    seed: Option<u64>,
) -> Result<Saved> {
    // Both come before the call, which may change its arguments.
    let mut record = call.outputs_record()?;
    let staged_inputs = to.inputs.as_ref().map(|destination| {
        let mut record = call.inputs_record();
        record.seed = seed;
        destination.stage(&call.inputs(), record)
    });
    let staged_inputs = staged_inputs.transpose()?;

    let arguments = match device.device.chip() {
        Some(_) => &call
            .arguments
            .map_tensors(|tensor| tensor.to(&device.device))?,
        None => &call.arguments,
    };
    let results = call.op.call(&device.device, &arguments.values())?;
    device.device.synchronize()?;
    let outputs: Vec<_> = (call.outputs().zip(&results))
        .filter_map(|((name, _), result)| Some((name, result.as_ref()?)))
        .collect();
    let saved = Saved {
        inputs: types(&call.inputs()),
        outputs: types(&outputs),
        info: record.info.clone(),
    };
    record.device = Some(device.name.clone());
    record.emulated = Some(device.is_emulated());
    let staged_outputs = to.outputs.stage(&outputs, record)?;
    files::publish(staged_inputs.into_iter().chain([staged_outputs]), &to.read)?;
    Ok(saved)
}

fn types(tensors: &[(String, &Tensor)]) -> Vec<(String, TensorType)> {
    let typed = |(name, tensor): &(String, &Tensor)| (name.clone(), TensorType::of(tensor));
    tensors.iter().map(typed).collect()
}
