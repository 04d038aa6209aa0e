//! A test's own way into a stand-in, past the bindings.

use std::env;
use std::ffi::{OsStr, c_int};
use std::mem::ManuallyDrop;

use crate::Library;

/// A stand-in's exported variables and functions.
///
/// Opening loads the file and keeps it loaded, so a test of loading opens it afterwards.
pub struct Controls(ManuallyDrop<libloading::Library>);

impl Controls {
    /// The file that [`Child::stand_in`](crate::Child::stand_in) gave this process for `library`.
    pub fn of(library: Library) -> Self {
        let variable = library.variable();
        Self::open(env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set")))
    }

    /// The stand-in at `path`.
    pub fn open(path: impl AsRef<OsStr>) -> Self {
        // SAFETY: the constructors that run are those of a library that the test chose.
        let library = unsafe { libloading::Library::new(path) };
        Self(ManuallyDrop::new(library.unwrap_or_else(|error| panic!("{error}"))))
    }

    /// The value of the stand-in's `int name`.
    pub fn get(&self, name: &str) -> c_int {
        // SAFETY: the test names an `int`, and has finished the calls that change it.
        unsafe { self.symbol::<*const c_int>(name).read_volatile() }
    }

    /// Stores `value` in the stand-in's `int name`.
    pub fn set(&self, name: &str, value: c_int) {
        // SAFETY: the test names an `int`, and no call that reads it is under way.
        unsafe { self.symbol::<*mut c_int>(name).write_volatile(value) }
    }

    /// Anything else that the stand-in exports: `symbol::<extern "C" fn(u32)>("push_event")`, or
    /// `symbol::<*mut u64>("last_size")`.
    ///
    /// # Safety
    ///
    /// `T` is a pointer to the function or variable as the stand-in defines it.
    pub unsafe fn symbol<T: Copy>(&self, name: &str) -> T {
        // SAFETY: the caller's promise. The library is never unloaded, so the copy stays valid.
        *unsafe { self.0.get::<T>(name.as_bytes()) }.unwrap_or_else(|error| panic!("{error}"))
    }
}
