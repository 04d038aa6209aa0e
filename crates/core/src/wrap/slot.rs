//! An entry of an option array, which holds a number or a pointer and may be written back.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr;

/// The value of one JIT option. The library returns wall times and log sizes in the slot itself.
#[derive(Clone, Debug, Default)]
#[repr(transparent)]
pub struct OptionSlot(Cell<*mut c_void>);

impl OptionSlot {
    /// A slot that holds a number, such as a buffer's size.
    #[inline]
    pub const fn from_number(number: usize) -> Self {
        Self(Cell::new(ptr::without_provenance_mut(number)))
    }

    /// A slot that holds an address, such as a log buffer's.
    #[inline]
    pub const fn from_ptr<T>(address: *mut T) -> Self {
        Self(Cell::new(address.cast()))
    }

    /// The slot as an `unsigned int`, such as the number of bytes in a log.
    #[inline]
    pub fn as_u32(&self) -> u32 {
        self.as_ptr().addr() as u32
    }

    /// The slot as a `float`, such as a wall time.
    #[inline]
    pub fn as_f32(&self) -> f32 {
        f32::from_bits(self.as_u32())
    }

    /// The slot as an address.
    #[inline]
    pub fn as_ptr(&self) -> *mut c_void {
        self.0.get()
    }
}
