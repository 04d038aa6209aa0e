//! A slot for each function, which the first call patches.

use std::ffi::c_void;
use std::fmt;
use std::sync::atomic::{AtomicPtr, AtomicU8, Ordering};

use crate::{Error, Library, Release, Result};

const UNTRIED: u8 = 0;
const NO_LIBRARY: u8 = 1;
const ABSENT: u8 = 2;
const BOUND: u8 = 3;

/// One exported function of one library. Each is a static of its own, so that the linker drops
/// those that a program never calls.
pub struct Symbol {
    slot: AtomicPtr<c_void>,
    library: &'static Library,
    name: &'static str,
    since: Release,
    state: AtomicU8,
}

impl Symbol {
    /// A symbol whose calls go to `stub` until it is bound.
    pub const fn new(
        stub: *mut c_void,
        library: &'static Library,
        name: &'static str,
        major: u8,
        minor: u8,
    ) -> Self {
        let since = Release::new(major, minor);
        Self { slot: AtomicPtr::new(stub), library, name, since, state: AtomicU8::new(UNTRIED) }
    }

    /// A symbol whose slot is null until it is bound.
    pub const fn unstubbed(
        library: &'static Library,
        name: &'static str,
        major: u8,
        minor: u8,
    ) -> Self {
        let (slot, state) =
            const { (AtomicPtr::new(std::ptr::null_mut()), AtomicU8::new(UNTRIED)) };
        Self { slot, library, name, since: Release::new(major, minor), state }
    }

    /// Where a call goes now: the stub, or the library's function.
    #[inline]
    pub fn address(&self) -> *mut c_void {
        self.slot.load(Ordering::Acquire)
    }

    /// Looks the function up and patches the slot. Null if the library or the symbol is missing.
    ///
    /// The C ABI tells the compiler that this cannot unwind, which spares every stub a landing pad.
    #[cold]
    pub extern "C" fn bind(&'static self) -> *mut c_void {
        let (address, state) = match self.library.find(self.name) {
            Ok(address) if address.is_null() => (address, ABSENT),
            Ok(address) => (address, BOUND),
            Err(_) => (std::ptr::null_mut(), NO_LIBRARY),
        };
        // The maximum, so that a slow thread cannot undo what a later load achieved. The state
        // goes first because whoever calls through the patched slot reads it next.
        self.state.fetch_max(state, Ordering::AcqRel);
        if state == BOUND {
            self.slot.store(address, Ordering::Release);
        }
        address
    }

    /// The library's function, for a slot that starts null. Null if it is missing.
    #[inline]
    pub fn bound(&'static self) -> *mut c_void {
        let address = self.address();
        if address.is_null() { self.bind() } else { address }
    }

    /// After `bind` failed: whether the whole library is missing, or only this function.
    #[cold]
    pub fn lacks_library(&self) -> bool {
        self.state.load(Ordering::Acquire) != ABSENT
    }

    /// Binds the function without calling it.
    #[inline]
    pub fn resolve(&'static self) -> Result<()> {
        if self.state.load(Ordering::Acquire) != BOUND {
            self.bind();
        }
        self.check()
    }

    /// After a call that returns no status: whether the call reached the library.
    #[inline]
    pub fn check(&'static self) -> Result<()> {
        if self.state.load(Ordering::Acquire) == BOUND { Ok(()) } else { Err(self.unbound()) }
    }

    /// After a call that returned the failing status `code`: what went wrong.
    #[cold]
    pub fn error(&'static self, code: i32, detail: i32) -> Error {
        if self.state.load(Ordering::Acquire) != BOUND {
            return self.unbound();
        }
        let detail = if let 0..=0xffff = detail { detail as u16 } else { u16::MAX };
        Error::Status { function: self.function(), code, detail }
    }

    #[cold]
    fn unbound(&'static self) -> Error {
        match self.library.last_error() {
            Some(error) if self.lacks_library() => error,
            _ => Error::NoFunction { function: self.function() },
        }
    }

    /// The handle by which errors name this function.
    #[inline]
    pub fn function(&'static self) -> Function {
        Function(self)
    }

    /// Whether the library has the function. One that it lacks is looked up only once.
    #[inline]
    pub(crate) fn is_exported(&'static self) -> bool {
        self.state.load(Ordering::Acquire) != ABSENT && self.resolve().is_ok()
    }

    /// The library that exports the function.
    #[inline]
    pub fn library(&self) -> &'static Library {
        self.library
    }
}

/// A function of a library, as named in an [`Error`].
#[derive(Clone, Copy)]
pub struct Function(&'static Symbol);

impl Function {
    /// The exported symbol, such as `cuMemAlloc_v2`.
    #[inline]
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// The release that brought the symbol, or the oldest known one if it is older than that.
    #[inline]
    pub fn since(self) -> Release {
        self.0.since
    }

    /// The library that exports it.
    #[inline]
    pub fn library(self) -> &'static Library {
        self.0.library
    }
}

impl PartialEq for Function {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.library() == other.library() && self.name() == other.name()
    }
}

impl Eq for Function {}

impl fmt::Display for Function {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Function {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
