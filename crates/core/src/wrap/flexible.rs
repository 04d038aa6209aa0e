//! A C struct whose last array runs on past its declared end.

use std::marker::PhantomData;

use super::sizing::Sizing;
use crate::Result;

/// A `T` and the bytes that the library wrote behind it.
#[derive(Clone, Debug)]
pub struct Flexible<T> {
    /// Never shorter than a `T` or than `length` bytes. Words, for their alignment.
    words: Vec<u64>,
    length: usize,
    head: PhantomData<T>,
}

fn words_for<T>(length: usize) -> usize {
    const { assert!(align_of::<T>() <= align_of::<u64>()) };
    length.max(size_of::<T>()).div_ceil(size_of::<u64>())
}

impl<T> Flexible<T> {
    /// Restores a value, such as one that was sent from another host.
    ///
    /// # Safety
    ///
    /// `bytes` must be what [`as_bytes`](Self::as_bytes) gave for this type: the library trusts the
    /// sizes that are stated in them.
    pub unsafe fn from_bytes(bytes: &[u8]) -> Self {
        let mut words = vec![0u64; words_for::<T>(bytes.len())];
        // SAFETY: the words are new, and at least as long as `bytes`.
        unsafe {
            words.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len())
        };
        Self { words, length: bytes.len(), head: PhantomData }
    }

    /// The declared part.
    pub fn head(&self) -> &T {
        // SAFETY: the words are long enough and aligned, and hold a `T` that the library wrote.
        unsafe { &*self.as_ptr() }
    }

    /// The whole value.
    pub fn as_bytes(&self) -> &[u8] {
        // SAFETY: the words are at least `length` bytes long.
        unsafe { std::slice::from_raw_parts(self.words.as_ptr().cast(), self.length) }
    }

    /// The address of the whole value.
    pub fn as_ptr(&self) -> *const T {
        self.words.as_ptr().cast()
    }
}

impl Sizing {
    /// As [`room`](Self::room), for a capacity in bytes.
    #[inline]
    pub fn flexible_room<T>(&self, words: &mut Vec<u64>) -> Result<*mut T> {
        let bytes: usize = self.capacity()?;
        Ok(self.reserve(words, if bytes == 0 { 0 } else { words_for::<T>(bytes) }, 0)?.cast())
    }
}

/// The value that the library wrote into `words`.
///
/// # Safety
///
/// Any bytes must be a valid `T`.
#[inline]
pub unsafe fn flexible<T>(mut words: Vec<u64>, length: usize) -> Flexible<T> {
    words.resize(words.len().max(words_for::<T>(length)), 0);
    Flexible { words, length, head: PhantomData }
}
