//! The arguments and results on a kernel's stack.

use std::ffi::CStr;
use std::mem::ManuallyDrop;
use std::ptr;

use smallvec::SmallVec;

use super::{Handle, Opaque, RawHandle, Word, torch};
use crate::arguments::{ArgVec, Argument};
use crate::error::Result;

/// A list that owns these items.
pub(super) fn new_list(items: impl ExactSizeIterator<Item = Word>) -> Result<Word> {
    let torch = torch();
    let mut raw = ptr::null_mut();
    // SAFETY: it writes one new list.
    let status = unsafe { (torch.shim.torch_new_list_reserve_size)(items.len(), &mut raw) };
    torch.check(status, "make a list")?;
    for item in items {
        // SAFETY: the list is live, and has room for the item.
        let status = unsafe { (torch.shim.torch_list_push_back)(raw, item) };
        torch.check(status, "fill a list")?;
    }
    Ok(raw as Word)
}

/// A schema type, as far as it decides how a word is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SlotKind {
    Tensor,
    Tensors,
    Int,
    Ints,
    Float,
    Floats,
    Bool,
    Bools,
    Str,
}

/// The type of one argument.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub(crate) kind: SlotKind,
    pub(crate) optional: bool,
}

/// Only the lowest byte of a `bool`'s word is set.
fn to_bool(word: Word) -> bool {
    word as u8 != 0
}

/// # Safety
///
/// `list` must be a list's handle that outlives the iterator.
unsafe fn items(list: Word) -> impl Iterator<Item = Word> {
    let shim = &torch().shim;
    let mut length = 0;
    // SAFETY: the list is live. Neither call can fail for an index below its length.
    unsafe { (shim.torch_list_size)(list as Opaque, &mut length) };
    (0..length).map(move |index| {
        let mut item = 0;
        // SAFETY: the list outlives the iterator, and the index is below its length.
        unsafe { (shim.torch_list_get_item)(list as Opaque, index, &mut item) };
        item
    })
}

/// # Safety
///
/// `list` must be a list's handle that nothing else will free.
unsafe fn take_list<T, C: FromIterator<T>>(list: Word, item: impl FnMut(Word) -> T) -> C {
    // SAFETY: the list is freed after its last use.
    unsafe {
        let taken = items(list).map(item).collect();
        (torch().shim.torch_delete_list)(list as Opaque);
        taken
    }
}

/// # Safety
///
/// `string` must be a string's handle that nothing else will free.
unsafe fn take_string(string: Word) -> SmallVec<[u8; 16]> {
    let shim = &torch().shim;
    let mut text = ptr::null();
    // SAFETY: the text is terminated, and is copied before the string is freed.
    unsafe {
        (shim.torch_string_c_str)(string as Opaque, &mut text);
        let taken = CStr::from_ptr(text).to_bytes().into();
        (shim.torch_delete_string)(string as Opaque);
        taken
    }
}

impl Slot {
    /// The value inside an optional's box.
    ///
    /// # Safety
    ///
    /// `word` must be a live argument of this type.
    unsafe fn unboxed(self, word: Word) -> Option<Word> {
        if self.optional {
            // SAFETY: an optional is null, or points to its value.
            unsafe { (word as *const Word).as_ref().copied() }
        } else {
            Some(word)
        }
    }

    /// Takes over everything that `word` owns, and appends its tensors to `handles`. It cannot
    /// fail, so that no argument leaks.
    ///
    /// # Safety
    ///
    /// `word` must be a live argument of this type, which is not used again.
    #[inline]
    pub(crate) unsafe fn take(self, word: Word, handles: &mut ArgVec<Handle>) -> Argument {
        // SAFETY: each word is read as the type that the caller vouches for, and freed once.
        unsafe {
            let Some(value) = self.unboxed(word) else {
                return Argument::None;
            };
            if self.optional {
                (torch().delete_box)(word as *mut Word);
            }
            let first = handles.len();
            match self.kind {
                SlotKind::Tensor => match Handle::from_word(value) {
                    handle if handle.is_defined() => {
                        handles.push(handle);
                        Argument::Tensor(first)
                    }
                    _ => Argument::None,
                },
                SlotKind::Tensors => {
                    take_list::<_, ()>(value, |item| handles.push(Handle::from_word(item)));
                    Argument::Tensors(first..handles.len())
                }
                SlotKind::Int => Argument::Int(value as i64),
                SlotKind::Ints => Argument::Ints(take_list(value, |item| item as i64)),
                SlotKind::Float => Argument::Float(f64::from_bits(value)),
                SlotKind::Floats => Argument::Floats(take_list(value, f64::from_bits)),
                SlotKind::Bool => Argument::Bool(to_bool(value)),
                SlotKind::Bools => Argument::Bools(take_list(value, to_bool)),
                SlotKind::Str => Argument::Str(take_string(value)),
            }
        }
    }

    /// Whether `test` holds for every tensor in the argument, which stays on the stack.
    ///
    /// # Safety
    ///
    /// `word` must be a live argument of this type.
    pub(crate) unsafe fn all_tensors(self, word: Word, test: impl Fn(RawHandle) -> bool) -> bool {
        // SAFETY: the word is live and of this slot's type, and is only read.
        unsafe {
            match (self.kind, self.unboxed(word)) {
                (SlotKind::Tensor, Some(tensor)) => test(tensor as RawHandle),
                (SlotKind::Tensors, Some(list)) => items(list).all(|item| test(item as RawHandle)),
                _ => true,
            }
        }
    }
}

/// Owns one result of a kernel: a tensor, or a list of them.
pub(crate) struct Returned {
    word: Word,
    is_list: bool,
}

impl Returned {
    /// # Safety
    ///
    /// `word` must be a result of this form that nothing else will free.
    pub(crate) unsafe fn from_word(word: Word, is_list: bool) -> Self {
        Self { word, is_list }
    }

    #[inline]
    pub(crate) fn tensor(handle: Handle) -> Self {
        Self {
            word: handle.into_word(),
            is_list: false,
        }
    }

    pub(crate) fn list(handles: impl ExactSizeIterator<Item = Handle>) -> Result<Self> {
        Ok(Self {
            word: new_list(handles.map(Handle::into_word))?,
            is_list: true,
        })
    }

    #[inline]
    pub(crate) fn into_word(self) -> Word {
        ManuallyDrop::new(self).word
    }
}

impl Drop for Returned {
    fn drop(&mut self) {
        // SAFETY: we own the tensor, or the list and its tensors.
        unsafe {
            let free = |word| drop(Handle::from_word(word));
            if self.is_list {
                take_list(self.word, free)
            } else {
                free(self.word)
            }
        }
    }
}
