//! The descriptors that carry an operator's arguments to CANN.

use std::ffi::{CString, c_void};
use std::ptr;

use arrayvec::ArrayVec;
use smallvec::SmallVec;

use super::arguments::{INLINE, Operands};
use super::deferred_error::DeferredError;
use super::{AclArg, Cann, EntrySymbol, Scalar, Scalars, Stream};
use crate::sys::{self, RawArg};
use crate::{DType, Device, Error, Nz, Result, Storage, Tensor};

/// The arguments of a first phase.
pub(super) type RawArgs = ArrayVec<RawArg, 64>;

#[derive(Clone, Copy)]
enum Descriptor {
    Tensor(*mut sys::aclTensor),
    TensorList(*mut sys::aclTensorList),
    Scalar(*mut sys::aclScalar),
    ScalarList(*mut sys::aclScalarList),
    Ints(*mut sys::aclIntArray),
    Floats(*mut sys::aclFloatArray),
    Bools(*mut sys::aclBoolArray),
    /// From `CString::into_raw`.
    Str(*mut std::ffi::c_char),
}

/// The descriptors of one launch. Some operators rewrite them in their first phase.
#[derive(Default)]
pub(super) struct Descriptors(SmallVec<[Descriptor; INLINE]>);

impl Descriptors {
    /// The shape that the tensor at `index` has now. Those in lists do not count.
    ///
    /// # Safety
    ///
    /// They were made for `stream`, and CANN is not writing them.
    pub(super) unsafe fn view_shape(&self, stream: &Stream, index: usize) -> Result<Vec<usize>> {
        let mut tensors = self.0.iter().filter_map(|descriptor| match descriptor {
            Descriptor::Tensor(tensor) => Some(*tensor),
            _ => None,
        });
        let tensor = tensors
            .nth(index)
            .expect("the launch has that many tensors");
        let mut sizes = ptr::null_mut();
        let mut rank = 0;
        // SAFETY: the descriptor is live, and the call writes an array of `rank` sizes that is then
        // ours. No C function frees it. It comes from C++'s `new[]`, which for plain integers
        // gives a block of `malloc`'s as it is.
        unsafe {
            acl!(stream.cann, aclGetViewShape(tensor, &mut sizes, &mut rank))?;
            // A negative size becomes one that fits no tensor.
            let shape = (0..rank as usize)
                .map(|axis| *sizes.add(axis) as usize)
                .collect();
            libc::free(sizes.cast());
            Ok(shape)
        }
    }

    /// # Safety
    ///
    /// `cann` made them, and no executor refers to them any more.
    #[inline]
    pub(super) unsafe fn destroy(&mut self, cann: &Cann, failure: &DeferredError) {
        for &descriptor in &self.0 {
            // SAFETY: the caller promises that this CANN made the descriptor and that no executor
            // refers to it. Each is listed once, and the list is cleared below.
            let destroyed = unsafe {
                match descriptor {
                    Descriptor::Tensor(tensor) => acl!(cann, aclDestroyTensor(tensor)),
                    Descriptor::TensorList(list) => acl!(cann, aclDestroyTensorList(list)),
                    Descriptor::Scalar(scalar) => acl!(cann, aclDestroyScalar(scalar)),
                    Descriptor::ScalarList(list) => acl!(cann, aclDestroyScalarList(list)),
                    Descriptor::Ints(array) => acl!(cann, aclDestroyIntArray(array)),
                    Descriptor::Floats(array) => acl!(cann, aclDestroyFloatArray(array)),
                    Descriptor::Bools(array) => acl!(cann, aclDestroyBoolArray(array)),
                    Descriptor::Str(text) => {
                        drop(CString::from_raw(text));
                        continue;
                    }
                }
            };
            failure.keep(destroyed);
        }
        self.0.clear();
    }
}

/// Turns arguments into what C takes.
pub(super) struct Marshaller<'a, 'b> {
    pub(super) device: &'b Device,
    pub(super) stream: &'b Stream,
    pub(super) symbol: &'b EntrySymbol,
    pub(super) descriptors: &'b mut Descriptors,
    pub(super) operands: &'b mut Operands<'a>,
}

impl<'a> Marshaller<'a, '_> {
    #[inline]
    pub(super) fn lower_all(&mut self, args: &[AclArg<'a>], raw: &mut RawArgs) -> Result<()> {
        if args.len() > raw.capacity() {
            let count = args.len();
            let limit = raw.capacity();
            return Err(self.invalid(format!("{count} arguments are above the limit of {limit}")));
        }
        // Tensors and nulls are most of any call, and the loop is tight only with nothing else in it.
        for arg in args {
            if let AclArg::Input(tensor) | AclArg::Output(tensor) = *arg {
                let ptr = self.tensor(tensor, matches!(arg, AclArg::Output(_)))?;
                raw.push(RawArg { ptr });
            } else if let AclArg::Null = arg {
                raw.push(RawArg {
                    ptr: ptr::null_mut(),
                });
            } else {
                self.lower(arg, raw)?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn lower(&mut self, arg: &AclArg<'a>, raw: &mut RawArgs) -> Result<()> {
        let acl = self.stream.cann.functions();
        let pointer = |ptr| RawArg { ptr };
        let writes = matches!(arg, AclArg::Output(_) | AclArg::Outputs(_));
        raw.push(match *arg {
            AclArg::Null => pointer(ptr::null_mut()),
            AclArg::Input(tensor) | AclArg::Output(tensor) => pointer(self.tensor(tensor, writes)?),
            AclArg::Inputs(list) | AclArg::Outputs(list) => {
                pointer(self.tensor_list(list, writes)?)
            }
            AclArg::Scalar(scalar) => pointer(self.scalar(scalar)?),
            AclArg::Scalars(scalars) => pointer(self.scalar_list(scalars)?),
            AclArg::Ints(values) => pointer(self.array(
                "aclCreateIntArray",
                acl.aclCreateIntArray,
                values,
                Descriptor::Ints,
            )?),
            AclArg::Floats(values) => pointer(self.floats(values)?),
            AclArg::Bools(values) => pointer(self.array(
                "aclCreateBoolArray",
                acl.aclCreateBoolArray,
                values,
                Descriptor::Bools,
            )?),
            AclArg::Str(text) => pointer(self.string(text)?),
            AclArg::F64(f64) => RawArg { f64 },
            AclArg::F32(f32) => RawArg { f32 },
            AclArg::I64(i64) => RawArg { i64 },
            AclArg::I32(i32) => RawArg { i32 },
            AclArg::I8(i8) => RawArg { i8 },
            AclArg::U64(u64) => RawArg { u64 },
            AclArg::Bool(bool) => RawArg { bool },
        });
        Ok(())
    }

    #[inline(always)]
    fn tensor(&mut self, tensor: &'a Tensor, writes: bool) -> Result<*mut c_void> {
        let storage = tensor.storage_on(self.device)?;
        let dtype = tensor.dtype();
        let layout = tensor.layout();
        if dtype == DType::Int4 && layout.offset() % 2 == 1 {
            return Err(self.splits_a_byte(tensor));
        }
        if writes {
            tensor.require_writable()?;
            if tensor.overlaps_itself() {
                return Err(self.repeats_an_element(tensor));
            }
        }
        self.operands.add(storage, writes);
        if tensor.is_nz() {
            let tiles = Nz::of(dtype, layout)?.storage_dims();
            return self.describe(tensor, sys::ACL_FORMAT_FRACTAL_NZ, &tiles, storage);
        }
        let capacity = [dtype.count_in(storage.len) as i64];
        self.describe(
            tensor,
            plain_format(layout.shape().len()),
            &capacity,
            storage,
        )
    }

    #[inline(always)]
    fn describe(
        &mut self,
        tensor: &Tensor,
        format: sys::aclFormat,
        storage_dims: &[i64],
        storage: &Storage,
    ) -> Result<*mut c_void> {
        let shape = tensor.shape();
        let layout = tensor.layout();
        // SAFETY: the arrays are as long as is stated, and are copied. Sizes and strides are
        // small enough to be read as `i64`.
        let created = unsafe {
            (self.stream.cann.functions().aclCreateTensor)(
                shape.as_ptr().cast(),
                shape.len() as u64,
                tensor.dtype().to_acl(),
                layout.strides().as_ptr().cast(),
                layout.offset() as i64,
                format,
                storage_dims.as_ptr(),
                storage_dims.len() as u64,
                storage.base.cast(),
            )
        };
        self.keep("aclCreateTensor", created, Descriptor::Tensor)
    }

    #[inline(never)]
    fn tensor_list(&mut self, tensors: &'a [Tensor], writes: bool) -> Result<*mut c_void> {
        let elements = tensors
            .iter()
            .map(|tensor| Ok(self.tensor(tensor, writes)?.cast_const().cast()));
        let elements: SmallVec<[_; INLINE]> = elements.collect::<Result<_>>()?;
        let create = self.stream.cann.functions().aclCreateTensorList;
        self.list(
            "aclCreateTensorList",
            create,
            &elements,
            Descriptor::TensorList,
        )
    }

    #[inline(never)]
    fn scalar(&mut self, scalar: Scalar) -> Result<*mut c_void> {
        let (mut value, dtype) = match scalar {
            Scalar::Int(i64) => (RawArg { i64 }, sys::ACL_INT64),
            Scalar::Float(f64) => (RawArg { f64 }, sys::ACL_DOUBLE),
            Scalar::Bool(bool) => (RawArg { bool }, sys::ACL_BOOL),
        };
        let create = self.stream.cann.functions().aclCreateScalar;
        // SAFETY: the union starts with a value of that dtype, which is copied.
        let created = unsafe { create((&raw mut value).cast(), dtype) };
        self.keep("aclCreateScalar", created, Descriptor::Scalar)
    }

    #[inline(never)]
    fn scalar_list(&mut self, scalars: Scalars<'_>) -> Result<*mut c_void> {
        let scalars: SmallVec<[_; INLINE]> = match scalars {
            Scalars::Ints(list) => list.iter().copied().map(Scalar::Int).collect(),
            Scalars::Floats(list) => list.iter().copied().map(Scalar::Float).collect(),
            Scalars::Bools(list) => list.iter().copied().map(Scalar::Bool).collect(),
        };

        let elements = (scalars.iter()).map(|&scalar| Ok(self.scalar(scalar)?.cast_const().cast()));
        let elements: SmallVec<[_; INLINE]> = elements.collect::<Result<_>>()?;
        let create = self.stream.cann.functions().aclCreateScalarList;
        self.list(
            "aclCreateScalarList",
            create,
            &elements,
            Descriptor::ScalarList,
        )
    }

    /// A list of the latest descriptors, which it then owns and destroys with itself.
    fn list<T, D>(
        &mut self,
        call: &str,
        create: unsafe extern "C" fn(*const T, u64) -> *mut D,
        elements: &[T],
        kind: fn(*mut D) -> Descriptor,
    ) -> Result<*mut c_void> {
        let end = self.descriptors.0.len();
        let list = self.array(call, create, elements, kind)?;
        self.descriptors.0.drain(end - elements.len()..end);
        Ok(list)
    }

    #[inline(never)]
    fn floats(&mut self, values: &[f64]) -> Result<*mut c_void> {
        let values: SmallVec<[_; INLINE]> = values.iter().map(|&value| value as f32).collect();
        let create = self.stream.cann.functions().aclCreateFloatArray;
        self.array("aclCreateFloatArray", create, &values, Descriptor::Floats)
    }

    #[inline(never)]
    fn array<T, D>(
        &mut self,
        call: &str,
        create: unsafe extern "C" fn(*const T, u64) -> *mut D,
        values: &[T],
        kind: fn(*mut D) -> Descriptor,
    ) -> Result<*mut c_void> {
        // SAFETY: `create` is an `aclCreate*Array` or `aclCreate*List`, which copies the
        // `values.len()` elements and keeps no pointer to the slice.
        let created = unsafe { create(values.as_ptr(), values.len() as u64) };
        self.keep(call, created, kind)
    }

    #[inline(never)]
    fn string(&mut self, text: &str) -> Result<*mut c_void> {
        let copy = CString::new(text).map_err(|_| self.invalid(format!("{text:?} holds a NUL")))?;
        let copy = copy.into_raw();
        self.descriptors.0.push(Descriptor::Str(copy));
        Ok(copy.cast())
    }

    #[inline(always)]
    fn keep<D>(
        &mut self,
        call: &str,
        created: *mut D,
        kind: impl FnOnce(*mut D) -> Descriptor,
    ) -> Result<*mut c_void> {
        if created.is_null() {
            return Err(self.stream.cann.failure(call, None));
        }
        self.descriptors.0.push(kind(created));
        Ok(created.cast())
    }

    /// CANN would round such an offset down without a word.
    #[cold]
    fn splits_a_byte(&self, tensor: &Tensor) -> Error {
        self.invalid(format!("{tensor:?} starts in the middle of a byte"))
    }

    #[cold]
    fn repeats_an_element(&self, tensor: &Tensor) -> Error {
        self.invalid(format!("{tensor:?} is written, and overlaps itself"))
    }

    #[cold]
    fn invalid(&self, reason: String) -> Error {
        let entry_point = self.symbol.name();
        Error::InvalidLaunch {
            entry_point,
            reason,
        }
    }
}

/// The label that torch_npu gives strided memory of this rank, on which some operators insist.
#[inline]
fn plain_format(rank: usize) -> sys::aclFormat {
    match rank {
        3 => sys::ACL_FORMAT_NCL,
        4 => sys::ACL_FORMAT_NCHW,
        5 => sys::ACL_FORMAT_NCDHW,
        _ => sys::ACL_FORMAT_ND,
    }
}
