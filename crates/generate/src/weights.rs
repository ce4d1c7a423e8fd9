//! From a checkpoint to the device. Each layer is joined and quantised on the host, on its way.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use ascend_ops::io::Reader;
use ascend_ops::{DType, Device, DeviceKind, Tensor};

use crate::linear::{Linear, Matrix};
use crate::quantize::{Quantization, to_int4, to_int8};
use crate::split::Share;

pub(crate) const EMBEDDINGS: &str = "model.embed_tokens";
const FLOATS: [DType; 3] = [DType::BF16, DType::F16, DType::F32];

/// How a model's numbers are held.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Precision {
    /// Of activations, the cache and float weights. By default it is the checkpoint's, but bf16
    /// for f32 on an NPU, whose attention takes no f32.
    pub dtype: Option<DType>,
    /// Of the projections and the head. Embeddings, norms and routers stay floats.
    pub quantization: Option<Quantization>,
}

impl Precision {
    /// `None` leaves either as it is by default.
    pub fn new(dtype: Option<DType>, quantization: Option<Quantization>) -> Self {
        Self {
            dtype,
            quantization,
        }
    }
}

/// Modules that share their input, each with its outputs. They become one product.
pub(crate) type Parts<'a> = &'a [(&'a str, Share)];

pub(crate) struct Weights {
    reader: Reader,
    pub device: Device,
    pub dtype: DType,
    quantization: Option<Quantization>,
}

impl Weights {
    pub fn open(folder: &Path, device: &Device, precision: Precision) -> Result<Self> {
        ensure!(
            precision.dtype != Some(DType::F32) || device.kind() != DeviceKind::Npu,
            "an NPU's attention takes no f32: choose bf16 or f16"
        );
        // The reader would advise naming a file, and a model is always a folder.
        let mut files = folder.read_dir()?.flatten();
        ensure!(
            files.any(|file| file.file_name().to_string_lossy().contains(".safetensors")),
            "{} holds no .safetensors file",
            folder.display()
        );
        let reader = Reader::open(folder)?;
        let dtype = match (
            precision.dtype,
            reader.dtype(&format!("{EMBEDDINGS}.weight"))?,
        ) {
            (Some(chosen), _) => chosen,
            (None, DType::F32) if device.kind() == DeviceKind::Npu => DType::BF16,
            (None, stored) => stored,
        };
        ensure!(
            FLOATS.contains(&dtype),
            "a model must be bf16, f16 or f32, not {dtype}"
        );
        Ok(Self {
            reader,
            device: device.clone(),
            dtype,
            quantization: precision.quantization,
        })
    }

    /// The weight of the module `name`.
    pub fn float(&self, name: &str, shape: &[usize]) -> Result<Tensor> {
        let axes = Vec::from_iter(shape.iter().copied().map(Share::all));
        self.to_device(self.read(&format!("{name}.weight"), &axes)?)
    }

    pub fn linear(&self, prefix: &str, parts: Parts, inputs: Share, bias: bool) -> Result<Linear> {
        let stored = self.read_matrix(prefix, parts, inputs, self.quantization)?;
        // Where the devices sum their results, one of them adds the bias.
        let bias = (bias && inputs.start == 0)
            .then(|| self.to_device(self.read_joined(prefix, parts, "bias", &[])?));
        Ok(Linear {
            bias: bias.transpose()?,
            ..self.linear_on_device(stored, self.quantization)?
        })
    }

    /// The matrices of `count` experts, as one tensor.
    pub fn experts(
        &self,
        prefix: &str,
        count: usize,
        parts: Parts,
        inputs: Share,
    ) -> Result<Linear> {
        let one = |expert| {
            self.read_matrix(
                &format!("{prefix}{expert}."),
                parts,
                inputs,
                self.quantization,
            )
        };
        let (weights, scales): (Vec<_>, Vec<_>) = (0..count).map(one).collect::<Result<_>>()?;
        let scales: Option<Vec<_>> = scales.into_iter().collect();
        let mut scale = scales.map(|scales| Tensor::stack(&scales, 0)).transpose()?;
        // An A2 or A3 takes only bf16 scales for a bf16 result.
        if self.dtype == DType::BF16 {
            scale = scale.map(|scale| scale.to_dtype(DType::BF16)).transpose()?;
        }
        self.linear_on_device((Tensor::stack(&weights, 0)?, scale), self.quantization)
    }

    /// The product that gives logits, whose weights may be `tied` to the embeddings.
    pub fn head(&self, embeddings: &Tensor, tied: bool) -> Result<Linear> {
        if tied && self.quantization.is_none() {
            return Ok(self.unbiased(Matrix::Float(embeddings.t()?)));
        }
        let [vocabulary, hidden] = embeddings.dims()?.map(Share::all);
        let name = if tied { EMBEDDINGS } else { "lm_head" };
        // An A2 or A3 takes int4 weights with up to 65,535 outputs, fewer than most vocabularies.
        let quantization = self.quantization.map(|_| Quantization::W8a8);
        let stored = self.read_matrix("", &[(name, vocabulary)], hidden, quantization)?;
        self.linear_on_device(stored, quantization)
    }

    /// A weight as it is to lie in memory, and its scales.
    fn read_matrix(
        &self,
        prefix: &str,
        parts: Parts,
        inputs: Share,
        quantization: Option<Quantization>,
    ) -> Result<(Tensor, Option<Tensor>)> {
        let weight = self.read_joined(prefix, parts, "weight", &[inputs])?;
        let quantized = match quantization {
            None => return Ok((weight, None)),
            Some(Quantization::W8a8) => to_int8(&weight),
            Some(Quantization::W4a16) => to_int4(&weight),
        };
        let (weight, scale) = quantized.with_context(|| format!("`{prefix}{}`", parts[0].0))?;
        Ok((weight, Some(scale)))
    }

    /// Floats and int8 keep each output's weights together, which suits the products with few rows.
    fn linear_on_device(
        &self,
        (weight, scale): (Tensor, Option<Tensor>),
        quantization: Option<Quantization>,
    ) -> Result<Linear> {
        let weight = self.to_device(weight)?;
        let Some(scale) = scale.map(|scale| self.to_device(scale)).transpose()? else {
            return Ok(self.unbiased(Matrix::Float(weight.t()?)));
        };
        if quantization == Some(Quantization::W8a8) {
            let weight = weight.t()?;
            return Ok(self.unbiased(Matrix::Int8 { weight, scale }));
        }
        let needs_offset = weight.shape().len() == 3 && self.device.kind() == DeviceKind::Npu;
        let offset = needs_offset.then(|| Tensor::zeros(&self.device, self.dtype, scale.shape()));
        let offset = offset.transpose()?.map(Box::new);
        Ok(self.unbiased(Matrix::Int4 {
            weight,
            scale,
            offset,
        }))
    }

    fn unbiased(&self, matrix: Matrix) -> Linear {
        Linear {
            device: self.device.clone(),
            matrix,
            bias: None,
        }
    }

    /// One parameter of all `parts`, joined along their outputs. `rest` is the rest of its shape.
    fn read_joined(
        &self,
        prefix: &str,
        parts: Parts,
        parameter: &str,
        rest: &[Share],
    ) -> Result<Tensor> {
        let read = |&(name, outputs): &(&str, Share)| {
            self.read(
                &format!("{prefix}{name}.{parameter}"),
                &[&[outputs], rest].concat(),
            )
        };
        match parts {
            [only] => read(only),
            _ => Ok(Tensor::cat(
                &parts.iter().map(read).collect::<Result<Vec<_>>>()?,
                0,
            )?),
        }
    }

    /// This device's share of a tensor.
    fn read(&self, name: &str, axes: &[Share]) -> Result<Tensor> {
        let shape = Vec::from_iter(axes.iter().map(|axis| axis.whole));
        let dtype = self.reader.dtype(name)?;
        let stored = self.reader.shape(name)?;
        ensure!(
            *stored == *shape,
            "the tensor `{name}` has shape {stored}, but config.json makes it {shape:?}"
        );
        ensure!(
            FLOATS.contains(&dtype),
            "the tensor `{name}` must be bf16, f16 or f32, not {dtype}"
        );
        let mut tensor = self.reader.load(name, &Device::cpu())?;
        for (axis, share) in axes.iter().enumerate() {
            tensor = tensor.narrow(axis, share.start, share.len)?;
        }
        Ok(tensor.contiguous()?.to_dtype(self.dtype)?)
    }

    fn to_device(&self, tensor: Tensor) -> Result<Tensor> {
        match self.device.kind() {
            DeviceKind::Cpu => Ok(tensor),
            _ => Ok(tensor.to(&self.device)?),
        }
    }
}
