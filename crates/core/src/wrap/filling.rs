//! Guards against a library that writes less into an array than it reports, or more than fits.

use std::ptr;

/// What each entry starts with until the library writes it. No count, identifier or address does.
const MARK: u32 = 0xa5c3_96e1;
/// Any one byte can be data, so only this many marks in a row show that bytes were not written.
const BYTE_RUN: usize = 8;

/// Marks each of `entries` as not written.
///
/// # Safety
///
/// `T` must be a byte, or start with a field of four bytes or more. Any bytes must be valid there.
#[inline]
pub unsafe fn mark<T>(entries: &mut [T]) {
    for entry in entries {
        let start = ptr::from_mut(entry);
        // SAFETY: the caller's promise.
        unsafe {
            match size_of::<T>() {
                1 => start.cast::<u8>().write(MARK as u8),
                _ => start.cast::<u32>().write_unaligned(MARK),
            }
        }
    }
}

/// `reported`, less the entries at its end that the library did not write.
///
/// # Safety
///
/// `entries` must have been through [`mark`].
#[inline]
pub unsafe fn unmarked<T>(entries: &[T], reported: usize) -> usize {
    let Some(claimed) = entries.get(..reported) else { return reported };
    let is_marked = |entry: &&T| {
        let start = ptr::from_ref(*entry);
        // SAFETY: `mark` initialised these bytes.
        unsafe {
            match size_of::<T>() {
                1 => start.cast::<u8>().read() == MARK as u8,
                _ => start.cast::<u32>().read_unaligned() == MARK,
            }
        }
    };
    let unwritten = claimed.iter().rev().take_while(is_marked).count();
    if size_of::<T>() == 1 && unwritten < BYTE_RUN { reported } else { reported - unwritten }
}

/// Stands in for a buffer of bytes that the library may overrun, though never beyond `MOST` in all.
pub struct Scratch<const MOST: usize>([u8; MOST]);

impl<const MOST: usize> Default for Scratch<MOST> {
    #[inline]
    fn default() -> Self {
        Self([0; MOST])
    }
}

impl<const MOST: usize> Scratch<MOST> {
    /// Where the library writes in place of `buffer`.
    #[inline]
    pub fn start(&mut self, buffer: &mut [u8]) -> *mut u8 {
        if buffer.len() >= MOST { buffer.as_mut_ptr() } else { self.0.as_mut_ptr() }
    }

    /// Gives `buffer` as much of that as it has room for.
    #[inline]
    pub fn copy_to(&self, buffer: &mut [u8]) {
        if buffer.len() < MOST {
            buffer.copy_from_slice(&self.0[..buffer.len()]);
        }
    }
}
