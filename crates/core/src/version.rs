//! The version that a loaded library reports, and the release that it corresponds to.

use std::ffi::{c_int, c_uint, c_void};
use std::sync::atomic::Ordering::Relaxed;
use std::{fmt, mem};

use crate::load::Handle;
use crate::spec::{Spec, is_below};
use crate::{Library, Release};

/// The version of a loaded library, in its own numbering: 13.0 for a driver, 1.15 for cuFile.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Version {
    library: &'static Library,
    number: i32,
}

impl Library {
    /// The version that the library reports, loading it first if need be.
    ///
    /// `None` if there is no library or it does not answer. It is asked until it has answered once.
    pub fn version(&'static self) -> Option<Version> {
        let mut number = self.version.load(Relaxed);
        if number == 0 {
            number = ask(self.spec, self.get().ok()?.handle)?;
            self.version.store(number, Relaxed);
        }
        Some(Version { library: self, number })
    }
}

impl Version {
    /// The number as the library gives it: 1000 × major + 10 × minor.
    #[inline]
    pub fn number(self) -> i32 {
        self.number
    }

    /// The newest release known to these bindings that is not newer than the library.
    ///
    /// `None` if the library is older than them all.
    pub fn release(self) -> Option<Release> {
        let mut newest = None;
        for &(number, release) in self.library.spec.versions {
            if number <= self.number {
                newest = Some(release);
            }
        }
        newest
    }

    /// Whether the library is from a later release than any these bindings were generated from.
    pub fn is_newer_than_known(self) -> bool {
        // The last digit is a patch level.
        matches!(self.library.spec.versions, [.., (newest, _)] if self.number / 10 > newest / 10)
    }

    /// The known release after the library's, if its own is not known and lies between two that are.
    #[inline]
    pub(crate) fn next_release_if_between(self) -> Option<Release> {
        let own = self.number / 10;
        let &(number, next) = self.library.spec.versions.iter().find(|each| each.0 / 10 >= own)?;
        (number / 10 > own).then_some(next)
    }

    /// The release whose data layouts and constants the library uses, if that can be learned.
    pub(crate) fn layout(self) -> Option<Release> {
        const UNKNOWN: u8 = 0;
        const NOT_EARLY: u8 = u8::MAX;
        let (library, release) = (self.library, self.release()?);
        let mut answer = library.early.load(Relaxed);
        if answer == UNKNOWN {
            answer = NOT_EARLY;
            let (mut position, mut asked, mut text) = (0, "", [0; TEXT_CAPACITY]);
            for early in library.spec.early {
                position += 1;
                if release < early.release {
                    continue;
                }
                if asked != early.symbol {
                    (asked, text) = (early.symbol, ask_text(library, early.symbol)?);
                }
                if is_below(until_nul(&text)?, early.below.as_bytes()) {
                    answer = position;
                    break;
                }
            }
            library.early.store(answer, Relaxed);
        }
        match library.spec.early.get(usize::from(answer - 1)) {
            Some(early) => Some(early.like),
            None => Some(release),
        }
    }
}

/// Ends the message of the status `code`. If that refuses a struct's version, it names the module
/// whose structs the library knows. Only printing asks, so no call pays for this.
pub(crate) fn advise(
    library: &'static Library,
    code: i32,
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    if code != library.spec.version_mismatch {
        return Ok(());
    }
    let Some(version) = library.version() else { return Ok(()) };
    let title = library.title();
    write!(
        f,
        "; the loaded {title} library (version {version}) does not take this version of the struct"
    )?;
    // An early build says what it is like, whichever release it reports.
    let is_known =
        |&like: &Release| Some(like) != version.release() || !version.is_newer_than_known();
    match version.layout().filter(is_known) {
        Some(module) => {
            let (major, minor) = (u32::from(module.major()), u32::from(module.minor()));
            write!(f, ", and the module that matches it best is v{major}_{minor}")
        }
        None => f.write_str(", and no module of this cudabind version is known to match it"),
    }
}

/// Calls the library's version function.
pub(crate) fn ask(spec: &Spec, handle: Handle) -> Option<i32> {
    type Single = unsafe extern "C" fn(*mut c_int) -> c_int;
    type Pair = unsafe extern "C" fn(*mut c_int, *mut c_int) -> c_int;
    let address = handle.find(spec.version_symbol);
    if address.is_null() {
        return None;
    }
    let (mut number, mut minor) = (0, 0);
    // SAFETY: the spec states the signature. cuFile returns two ints in one register on both
    // Linux targets, and the status is the low half, which is where an `int` is read from.
    let status = unsafe {
        if spec.version_pair {
            mem::transmute::<*mut c_void, Pair>(address)(&mut number, &mut minor)
        } else {
            mem::transmute::<*mut c_void, Single>(address)(&mut number)
        }
    };
    if spec.version_pair {
        number = number.wrapping_mul(1000).wrapping_add(minor.wrapping_mul(10));
    }
    if status == 0 && number > 0 { Some(number) } else { None }
}

const TEXT_CAPACITY: usize = 96;

/// Calls a function that writes a dotted version.
fn ask_text(library: &'static Library, symbol: &str) -> Option<[u8; TEXT_CAPACITY]> {
    type Query = unsafe extern "C" fn(*mut u8, c_uint) -> c_int;
    let address = library.find(symbol).ok()?;
    if address.is_null() {
        return None;
    }
    let mut text = [0; TEXT_CAPACITY];
    // SAFETY: the spec states the signature, and the buffer is as long as we say.
    let status = unsafe {
        mem::transmute::<*mut c_void, Query>(address)(text.as_mut_ptr(), TEXT_CAPACITY as c_uint)
    };
    (status == 0 && text[0].is_ascii_digit()).then_some(text)
}

fn until_nul(text: &[u8]) -> Option<&[u8]> {
    Some(std::ffi::CStr::from_bytes_until_nul(text).ok()?.to_bytes())
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = self.number.unsigned_abs();
        write!(f, "{}.{}", number / 1000, number % 1000 / 10)
    }
}

impl fmt::Debug for Version {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
