//! The system loader of Windows.

use std::error::Error;
use std::ffi::{OsStr, OsString, c_void};
use std::mem::ManuallyDrop;
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::ptr;

use libloading::os::windows::{
    LOAD_LIBRARY_SEARCH_DEFAULT_DIRS, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR, Library,
};

use super::Handle;

const LONGEST_PATH: u32 = 32_768;

#[link(name = "kernel32")]
unsafe extern "system" {
    fn GetModuleFileNameW(module: *mut c_void, path: *mut u16, capacity: u32) -> u32;
}

/// Windows has no set-uid programs.
pub(crate) fn is_privileged() -> bool {
    false
}

impl Handle {
    /// Loads a file, by absolute path or by bare name.
    pub(crate) fn open(file: &OsStr) -> Result<Self, String> {
        // The program's folder, System32 and what `AddDllDirectory` added: never the working one.
        let mut flags = LOAD_LIBRARY_SEARCH_DEFAULT_DIRS;
        if Path::new(file).is_absolute() {
            flags |= LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR;
        }
        // SAFETY: running the library's entry point is what was asked for.
        match unsafe { Library::load_with_flags(backslashed(file), flags) } {
            Ok(library) => Ok(Self::keep(library)),
            Err(error) => Err(error.source().unwrap_or(&error).to_string()),
        }
    }

    /// The file, if the process has it loaded already.
    pub(crate) fn existing(file: &OsStr) -> Option<Self> {
        Library::open_already_loaded(backslashed(file)).ok().map(Self::keep)
    }

    fn keep(library: Library) -> Self {
        Self(library.into_raw() as *mut c_void)
    }

    /// Gives back the reference that `open` or `existing` took. Never for a handle that was published.
    pub(in crate::load) fn close(self) {
        // SAFETY: the handle is open, and no address from it has been kept.
        drop(unsafe { Library::from_raw(self.0 as _) });
    }

    /// The address of a symbol, or null.
    pub(crate) fn find(self, symbol: &str) -> *mut c_void {
        // SAFETY: the handle is open and stays so, and the address gets no type here.
        match unsafe {
            ManuallyDrop::new(Library::from_raw(self.0 as _)).get::<*mut c_void>(symbol)
        } {
            Ok(address) => address.as_raw_ptr(),
            Err(_) => ptr::null_mut(),
        }
    }

    pub(crate) fn path(self) -> OsString {
        let mut path = vec![0; LONGEST_PATH as usize];
        // SAFETY: the handle is open, and the buffer is as long as we say.
        let length = unsafe { GetModuleFileNameW(self.0, path.as_mut_ptr(), LONGEST_PATH) };
        path.truncate(length as usize);
        OsString::from_wide(&path)
    }

    /// Whether this is the file's name, which is all that Windows has for a soname.
    pub(crate) fn is_named(self, name: &str) -> bool {
        Path::new(&self.path()).file_name().is_some_and(|file| file.eq_ignore_ascii_case(name))
    }
}

/// The loader takes no forward slashes.
fn backslashed(path: &OsStr) -> OsString {
    let swap = |unit| if unit == u16::from(b'/') { u16::from(b'\\') } else { unit };
    OsString::from_wide(&path.encode_wide().map(swap).collect::<Vec<_>>())
}
