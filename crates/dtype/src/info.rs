//! A row of the table.

/// What kind of number an element is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// True or false.
    Bool,
    /// An integer without a sign.
    Unsigned,
    /// An integer in two's complement.
    Signed,
    /// A real floating-point number.
    Float,
    /// Two floats, the real part first.
    Complex,
    /// Bits that mean nothing without more, such as a quantiser.
    Opaque,
}

/// An `aclDataType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Acl {
    /// Its value.
    pub code: i32,
    /// Its name in C, such as `ACL_BF16`.
    pub name: &'static str,
}

/// A `torch.dtype`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Torch {
    /// Its value as a `c10::ScalarType`.
    pub code: i32,
    /// Its name in Python, such as `bfloat16`.
    pub name: &'static str,
    /// Its name in C++, such as `BFloat16`.
    pub scalar_type: &'static str,
}

/// An element type, and what each format that has it calls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Info {
    /// Our name.
    pub name: &'static str,
    /// What else users call it, besides the names below.
    pub aliases: &'static [&'static str],
    /// The width of one element.
    pub bits: u8,
    /// The kind of number.
    pub class: Class,
    /// In CANN.
    pub acl: Option<Acl>,
    /// In PyTorch.
    pub torch: Option<Torch>,
    /// In a safetensors header.
    pub safetensors: Option<&'static str>,
    /// In a `.npy` header, without the byte order.
    pub numpy: Option<&'static str>,
}

impl Info {
    pub(crate) const fn new(name: &'static str, bits: u8, class: Class) -> Self {
        Self {
            name,
            aliases: &[],
            bits,
            class,
            acl: None,
            torch: None,
            safetensors: None,
            numpy: None,
        }
    }

    pub(crate) const fn aliases(mut self, aliases: &'static [&'static str]) -> Self {
        self.aliases = aliases;
        self
    }

    pub(crate) const fn acl(mut self, code: i32, name: &'static str) -> Self {
        self.acl = Some(Acl { code, name });
        self
    }

    pub(crate) const fn torch(
        mut self,
        code: i32,
        name: &'static str,
        scalar_type: &'static str,
    ) -> Self {
        self.torch = Some(Torch {
            code,
            name,
            scalar_type,
        });
        self
    }

    pub(crate) const fn safetensors(mut self, name: &'static str) -> Self {
        self.safetensors = Some(name);
        self
    }

    pub(crate) const fn numpy(mut self, descr: &'static str) -> Self {
        self.numpy = Some(descr);
        self
    }
}
