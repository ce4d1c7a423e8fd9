//! Comparisons whose right side has no type but that of the left.
//!
//! They stop compiling once the library links a crate that compares a primitive with a type of its
//! own, as serde_json does.

macro_rules! compare {
    ($($primitive:ty),*) => {
        $(const _: fn($primitive) -> bool = |value| value == Default::default();)*
    };
}

compare!(u8, u16, u32, u64, u128, usize, f32, bool);
compare!(i8, i16, i32, i64, i128, isize, f64, char);
