//! Making, reading and destroying descriptors. As in CANN, making one checks almost nothing.

use ascend_ops::DType;
use ascend_ops::op::Number;

use crate::argument::{Content, Descriptor, DescriptorKind, Dims, TensorDesc, unknown_dtype};
use crate::handle::Handle;
use crate::misuse::Rule;
use crate::pointer::{Array, Out, null, null_in_aclnn};
use crate::state::State;
use crate::status::{ACLNN_INVALID, ACLNN_NULLPTR, Outcome, Refusal};

impl State {
    #[inline(always)]
    fn create(&mut self, kind: DescriptorKind, content: Content) -> Outcome<Handle> {
        self.descriptors.insert(Descriptor {
            kind,
            content,
            rewritten_by: None,
        })
    }

    #[inline(always)]
    pub fn create_tensor(&mut self, tensor: TensorDesc) -> Outcome<Handle> {
        self.create(DescriptorKind::Tensor, Content::Tensor(tensor))
    }

    pub fn create_scalar(&mut self, value: Array<u8>, code: i32) -> Outcome<Handle> {
        let dtype = DType::from_acl(code).ok_or_else(|| unknown_dtype(code))?;
        let bytes = value
            .get(dtype.bytes_for(1) as u64)
            .ok_or_else(|| null("the value"))?;
        let parts = |part: DType| [0, 1].map(|index| part.decode(bytes, index));
        let content = match dtype {
            DType::Complex64 => Content::Complex(dtype, parts(DType::F32)),
            DType::Complex128 => Content::Complex(dtype, parts(DType::F64)),
            _ => Content::Scalar(dtype, Number::load(dtype, bytes, 0)),
        };
        self.create(DescriptorKind::Scalar, content)
    }

    pub fn create_ints(&mut self, values: Array<i64>, len: u64) -> Outcome<Handle> {
        self.create(
            DescriptorKind::IntArray,
            Content::Ints(values.get(len).unwrap_or_default().into()),
        )
    }

    pub fn create_floats(&mut self, values: Array<f32>, len: u64) -> Outcome<Handle> {
        let values = values
            .get(len)
            .unwrap_or_default()
            .iter()
            .map(|value| f64::from(*value));
        self.create(
            DescriptorKind::FloatArray,
            Content::Floats(values.collect()),
        )
    }

    pub fn create_bools(&mut self, values: Array<u8>, len: u64) -> Outcome<Handle> {
        let values = values
            .get(len)
            .unwrap_or_default()
            .iter()
            .map(|value| *value != 0);
        self.create(DescriptorKind::BoolArray, Content::Bools(values.collect()))
    }

    pub fn create_list(
        &mut self,
        elements: Array<Handle>,
        len: u64,
        kind: DescriptorKind,
    ) -> Outcome<Handle> {
        let elements = elements.get(len).unwrap_or_default();
        let element_kind = if kind == DescriptorKind::TensorList {
            DescriptorKind::Tensor
        } else {
            DescriptorKind::Scalar
        };
        for element in elements.iter().filter(|element| !element.is_null()) {
            self.descriptor(*element, element_kind)?;
        }
        self.create(kind, Content::List(elements.to_vec()))
    }

    /// A list destroys its elements. A program may destroy them itself, if it abandons the list.
    pub fn destroy_descriptor(&mut self, handle: Handle, kind: DescriptorKind) -> Outcome {
        if handle.is_null() {
            return Ok(());
        }
        self.descriptor(handle, kind)?;
        let Content::List(elements) = self.descriptors.remove(handle)?.content else {
            return Ok(());
        };
        let mut outcome = Ok(());
        for element in elements.into_iter().filter(|element| !element.is_null()) {
            if self.descriptors.remove(element).is_err() {
                let message = format!("the list destroys its element {element} a second time");
                outcome = self
                    .rules
                    .report(Rule::DescriptorLifetime, ACLNN_INVALID, message);
            }
        }
        outcome
    }

    #[inline]
    pub fn descriptor(&self, handle: Handle, kind: DescriptorKind) -> Outcome<&Descriptor> {
        match self.descriptors.find(handle) {
            Some(descriptor) if descriptor.kind == kind => Ok(descriptor),
            _ if handle.is_null() => Err(Refusal::new(
                ACLNN_NULLPTR,
                format!("the acl{kind:?} is null"),
            )),
            _ => Err(Refusal::misuse(
                Rule::DeadHandle,
                ACLNN_INVALID,
                format!("{handle} is not a live acl{kind:?}"),
            )),
        }
    }

    #[inline]
    pub fn tensor(&self, handle: Handle) -> Outcome<&TensorDesc> {
        match &self.descriptor(handle, DescriptorKind::Tensor)?.content {
            Content::Tensor(tensor) => Ok(tensor),
            _ => unreachable!("a descriptor's kind tells its content"),
        }
    }

    pub fn read_tensor<T>(
        &self,
        tensor: Handle,
        to: Out<T>,
        field: fn(&TensorDesc) -> T,
    ) -> Outcome {
        to.set(field(self.tensor(tensor)?)).map_err(null_in_aclnn)
    }

    /// The caller frees the array with C++'s `delete[]`, which is `free` underneath.
    pub fn read_dims(
        &self,
        tensor: Handle,
        to: Out<*mut i64>,
        rank: Out<u64>,
        field: fn(&TensorDesc) -> &Dims,
    ) -> Outcome {
        let dims = field(self.tensor(tensor)?);
        let written = rank
            .set(dims.len() as u64)
            .and_then(|()| to.set_allocated(dims));
        written.map_err(null_in_aclnn)
    }

    pub fn read_len(&self, handle: Handle, to: Out<u64>, kind: DescriptorKind) -> Outcome {
        let len = match &self.descriptor(handle, kind)?.content {
            Content::Ints(values) => values.len(),
            Content::Floats(values) => values.len(),
            Content::Bools(values) => values.len(),
            Content::List(elements) => elements.len(),
            Content::Tensor(_) | Content::Scalar(..) | Content::Complex(..) => 1,
        };
        to.set(len as u64).map_err(null_in_aclnn)
    }
}

/// `aclDataTypeSize`, which says 8 for a type that it does not know.
pub(crate) fn data_type_size(code: i32) -> usize {
    match code {
        // Undefined, and strings.
        -1 | 13 => 0,
        // UINT1, HIFLOAT8 and FLOAT8_E8M0.
        30 | 34 | 37 => 1,
        // COMPLEX32.
        33 => 4,
        _ => DType::from_acl(code).map_or(8, |dtype| dtype.bytes_for(1)),
    }
}
