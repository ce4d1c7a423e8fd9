//! Tensors that are read a piece at a time.

use std::io;
use std::ops::Range;

use crate::{DType, Result, Tensor};

/// A tensor's elements, wherever they are kept. A comparison reads them in small pieces.
pub trait Elements {
    /// The type of the elements.
    fn dtype(&self) -> DType;

    /// The size of each dimension.
    fn shape(&self) -> &[usize];

    /// Fills `bytes` from `offset` on, of the packed little-endian elements in row-major order.
    fn read_at(&self, offset: usize, bytes: &mut [u8]) -> io::Result<()>;
}

/// Elements in host memory.
#[derive(Clone, Debug)]
pub(super) struct HostElements {
    pub dtype: DType,
    pub shape: Vec<usize>,
    pub bytes: Vec<u8>,
}

impl HostElements {
    pub fn of(tensor: &Tensor) -> Result<Self> {
        Ok(Self {
            dtype: tensor.dtype(),
            shape: tensor.shape().into(),
            bytes: tensor.to_bytes()?,
        })
    }
}

impl Elements for HostElements {
    fn dtype(&self) -> DType {
        self.dtype
    }

    fn shape(&self) -> &[usize] {
        &self.shape
    }

    fn read_at(&self, offset: usize, bytes: &mut [u8]) -> io::Result<()> {
        bytes.copy_from_slice(&self.bytes[offset..offset + bytes.len()]);
        Ok(())
    }
}

/// Reads runs of elements into buffers that it reuses.
pub(super) struct RunReader<'a> {
    pub source: &'a dyn Elements,
    pub dtype: DType,
    pub shape: Vec<usize>,
    pub bytes: Vec<u8>,
    pub values: Vec<f64>,
    /// Where the run lies in `bytes`: 4-bit values may start in the middle of a byte.
    run: Range<usize>,
}

impl<'a> RunReader<'a> {
    /// With `quantised`, 32-bit words are taken apart into the eight 4-bit values that they hold.
    pub fn new(source: &'a dyn Elements, quantised: bool) -> Self {
        let mut dtype = source.dtype();
        let mut shape = source.shape().to_vec();
        if let (true, DType::I32, Some(last)) = (quantised, dtype, shape.last_mut()) {
            dtype = DType::Int4;
            *last *= 8;
        }
        Self {
            source,
            dtype,
            shape,
            bytes: Vec::new(),
            values: Vec::new(),
            run: 0..0,
        }
    }

    pub fn numel(&self) -> usize {
        self.shape.iter().product()
    }

    /// Reads the bytes of a run, without decoding them.
    pub fn load(&mut self, elements: Range<usize>) -> io::Result<()> {
        let skipped = usize::from(self.dtype == DType::Int4) * (elements.start % 2);
        self.run = skipped..skipped + elements.len();
        self.bytes.resize(self.dtype.bytes_for(self.run.end), 0);
        let offset = self.dtype.bytes_for(elements.start - skipped);
        self.source.read_at(offset, &mut self.bytes)
    }

    /// Turns the loaded run into `values`.
    pub fn decode(&mut self) {
        let bytes = &self.bytes;
        let run = self.run.clone();
        self.values.clear();
        // With a constant type, each loop is compiled without the choice.
        match self.dtype {
            DType::F32 => self.values.extend(run.map(|i| DType::F32.decode(bytes, i))),
            DType::BF16 => self
                .values
                .extend(run.map(|i| DType::BF16.decode(bytes, i))),
            dtype => self.values.extend(run.map(|i| dtype.decode(bytes, i))),
        }
    }

    pub fn read(&mut self, elements: Range<usize>) -> io::Result<&[f64]> {
        self.load(elements)?;
        self.decode();
        Ok(&self.values)
    }

    /// The bytes of one element of the loaded run, for a type of whole bytes.
    pub fn element(&self, position: usize) -> &[u8] {
        let width = self.dtype.bytes_for(1);
        &self.bytes[position * width..][..width]
    }
}
