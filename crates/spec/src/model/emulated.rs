//! A C function that is written under `emulate`.
//!
//! Its operator takes the C parameters as they are, and changes each output in place. So the caller
//! gives the outputs their shapes, and all rules are those of the one entry point.

use super::Platforms;

/// What such a function has beyond an ordinary spec.
#[derive(Clone, Debug)]
pub struct Emulated {
    /// It takes the calls that the built-in function of its name leaves out.
    pub fallback: bool,
    /// The first phase runs the reference on meta tensors.
    pub dry_run: bool,
    /// The positions of the arguments that are written and not read.
    pub write_only: Vec<usize>,
    pub layouts: Vec<Layouts>,
}

/// Some of the formats that a C parameter may have.
#[derive(Clone, Debug)]
pub struct Layouts {
    pub param: usize,
    pub on: Platforms,
    pub formats: Vec<Layout>,
}

/// A format that only names the axes of strided memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Any that is not listed, whose names for the axes the function ignores.
    Any,
    Nd,
    Nc,
    Ncl,
    Nchw,
    Nhwc,
    Hwcn,
    Ncdhw,
    Ndhwc,
}

/// The spelling of each.
pub const LAYOUTS: &[(&str, Layout)] = &[
    ("any", Layout::Any),
    ("ND", Layout::Nd),
    ("NC", Layout::Nc),
    ("NCL", Layout::Ncl),
    ("NCHW", Layout::Nchw),
    ("NHWC", Layout::Nhwc),
    ("HWCN", Layout::Hwcn),
    ("NCDHW", Layout::Ncdhw),
    ("NDHWC", Layout::Ndhwc),
];
