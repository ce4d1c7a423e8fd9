//! `HcclDataType` and `HcclReduceOp`, and which of them each chip has.

use std::fmt;

use ascend_ops::Chip;
use ascend_ops_kernels::loops::DType;

use super::results::{NOT_SUPPORTED, PARAMETER};
use crate::fabric::{Fold, Reduction};
use crate::pointer::bad_argument;
use crate::status::{Outcome, Refusal};

const MAX_COUNT: u64 = 0x7_FFFF_FFFF;

#[derive(Clone, Copy)]
pub(super) struct DataType {
    pub code: i32,
    name: &'static str,
    pub width: usize,
}

impl DataType {
    /// One that the chip can move.
    pub fn new(code: i32, chip: Chip) -> Outcome<Self> {
        let (name, width) = match code {
            0 => ("int8", 1),
            1 => ("int16", 2),
            2 => ("int32", 4),
            3 => ("fp16", 2),
            4 => ("fp32", 4),
            5 => ("int64", 8),
            6 => ("uint64", 8),
            7 => ("uint8", 1),
            8 => ("uint16", 2),
            9 => ("uint32", 4),
            10 => ("fp64", 8),
            11 => ("bfp16", 2),
            14 => ("hif8", 1),
            15 => ("fp8e4m3", 1),
            16 => ("fp8e5m2", 1),
            17 => ("fp8e8m0", 1),
            _ => return Err(unsupported(format!("the data type {code}"), chip)),
        };
        if code >= 14 && chip != Chip::Ascend950 {
            return Err(unsupported(name, chip));
        }
        Ok(Self { code, name, width })
    }

    pub fn bytes(self, count: u64) -> Outcome<usize> {
        if count > MAX_COUNT {
            let message = format!("{count} elements are more than {MAX_COUNT}");
            return Err(bad_argument(PARAMETER, message));
        }
        Ok(count as usize * self.width)
    }

    /// A reduction that the chip has, and its name. `HcclReduceScatterV`, which `is_uneven`, has fewer.
    pub fn fold(self, op: i32, chip: Chip, is_uneven: bool) -> Outcome<(Fold, &'static str)> {
        let (reduction, name) = match op {
            0 => (Reduction::Sum, "sum"),
            1 => (Reduction::Product, "prod"),
            2 => (Reduction::Max, "max"),
            3 => (Reduction::Min, "min"),
            _ => return Err(unsupported(format!("the reduction {op}"), chip)),
        };
        let is_950 = chip == Chip::Ascend950;
        let is_product = reduction == Reduction::Product;
        let dtype = match self.name {
            _ if is_product && is_uneven && !is_950 => None,
            "int8" => Some(DType::I8),
            "int32" => Some(DType::I32),
            "fp16" => Some(DType::F16),
            "fp32" => Some(DType::F32),
            "int16" if !is_product => Some(DType::I16),
            "bfp16" if !is_product => Some(DType::BF16),
            "int64" if !(is_uneven && chip == Chip::A2) => Some(DType::I64),
            "uint64" if is_950 && !is_uneven => Some(DType::U64),
            "fp64" if is_950 && !is_uneven => Some(DType::F64),
            _ => None,
        };
        let dtype = dtype.ok_or_else(|| unsupported(format!("a {name} of {self}"), chip))?;
        Ok((Fold { reduction, dtype }, name))
    }
}

impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

fn unsupported(what: impl fmt::Display, chip: Chip) -> Refusal {
    let message = format!("this function does not take {what} on the {chip}");
    Refusal::new(NOT_SUPPORTED, message)
}
