//! Spare bytes behind a struct, for a library whose idea of it is larger than ours.

use std::mem::MaybeUninit;

/// A struct that the library reads or writes, followed by `SPARE` bytes that it may overwrite.
#[repr(C)]
pub struct Room<T, const SPARE: usize> {
    /// The struct.
    pub value: T,
    /// Ends a string that fills the struct's last array.
    end: u8,
    spare: MaybeUninit<[u8; SPARE]>,
}

impl<T: Default, const SPARE: usize> Default for Room<T, SPARE> {
    #[inline]
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T, const SPARE: usize> Room<T, SPARE> {
    /// Puts `value` in front of the spare bytes.
    #[inline]
    pub fn new(value: T) -> Self {
        Self { value, end: 0, spare: MaybeUninit::uninit() }
    }

    /// The struct's address, with the right to write behind it.
    #[inline]
    pub fn start(&mut self) -> *mut T {
        std::ptr::from_mut(self).cast()
    }
}
