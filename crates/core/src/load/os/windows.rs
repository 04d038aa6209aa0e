//! The system loader of Windows.

use std::ffi::{CString, OsStr, OsString, c_char, c_void};
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::{io, ptr};

use super::Handle;

const LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR: u32 = 0x100;
/// The program's folder, System32 and folders added with `AddDllDirectory`: never the working one.
const LOAD_LIBRARY_SEARCH_DEFAULT_DIRS: u32 = 0x1000;
const SEM_FAILCRITICALERRORS: u32 = 1;
const LONGEST_PATH: u32 = 32_768;

#[link(name = "kernel32")]
unsafe extern "system" {
    fn LoadLibraryExW(file: *const u16, reserved: *mut c_void, flags: u32) -> *mut c_void;
    fn GetModuleHandleExW(flags: u32, file: *const u16, module: *mut *mut c_void) -> i32;
    fn GetModuleFileNameW(module: *mut c_void, path: *mut u16, capacity: u32) -> u32;
    fn GetProcAddress(module: *mut c_void, name: *const c_char) -> *mut c_void;
    fn FreeLibrary(module: *mut c_void) -> i32;
    fn SetThreadErrorMode(mode: u32, previous: *mut u32) -> i32;
}

/// Windows has no set-uid programs.
pub(crate) fn is_privileged() -> bool {
    false
}

impl Handle {
    /// Loads a file, by absolute path or by bare name.
    pub(crate) fn open(file: &OsStr) -> Result<Self, String> {
        let Some(name) = wide(file) else { return Err("the path contains a NUL".to_owned()) };
        let beside =
            if Path::new(file).is_absolute() { LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR } else { 0 };
        let mut mode = 0;
        // SAFETY: the name ends with a NUL. Running the library's entry point is what was asked for.
        let (module, error) = unsafe {
            // A damaged file would otherwise open a dialog box.
            SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mut mode);
            let module = LoadLibraryExW(
                name.as_ptr(),
                ptr::null_mut(),
                LOAD_LIBRARY_SEARCH_DEFAULT_DIRS | beside,
            );
            let error = io::Error::last_os_error();
            SetThreadErrorMode(mode, ptr::null_mut());
            (module, error)
        };
        if module.is_null() { Err(error.to_string()) } else { Ok(Self(module)) }
    }

    /// The file, if the process has it loaded already.
    pub(crate) fn existing(file: &OsStr) -> Option<Self> {
        let (name, mut module) = (wide(file)?, ptr::null_mut());
        // SAFETY: the name ends with a NUL, and nothing is loaded.
        let found = unsafe { GetModuleHandleExW(0, name.as_ptr(), &mut module) };
        if found == 0 { None } else { Some(Self(module)) }
    }

    /// Gives back the reference that `open` or `existing` took. Never for a handle that was published.
    pub(in crate::load) fn close(self) {
        // SAFETY: the handle is open, and no address from it has been kept.
        unsafe { FreeLibrary(self.0) };
    }

    /// The address of a symbol, or null.
    pub(crate) fn find(self, symbol: &str) -> *mut c_void {
        let Ok(symbol) = CString::new(symbol) else { return ptr::null_mut() };
        // SAFETY: the handle is open and the name is a C string.
        unsafe { GetProcAddress(self.0, symbol.as_ptr()) }
    }

    pub(crate) fn path(self) -> PathBuf {
        let mut path = vec![0; LONGEST_PATH as usize];
        // SAFETY: the handle is open, and the buffer is as long as we say.
        let length = unsafe { GetModuleFileNameW(self.0, path.as_mut_ptr(), LONGEST_PATH) };
        path.truncate(length as usize);
        OsString::from_wide(&path).into()
    }

    /// Whether this is the file's name, which is all that Windows has for a soname.
    pub(crate) fn is_named(self, name: &str) -> bool {
        self.path().file_name().is_some_and(|file| file.eq_ignore_ascii_case(name))
    }
}

/// The loader wants backslashes, and a NUL at the end only.
fn wide(path: &OsStr) -> Option<Vec<u16>> {
    let mut units = Vec::new();
    for unit in path.encode_wide() {
        units.push(match unit {
            0 => return None,
            0x2f => u16::from(b'\\'),
            _ => unit,
        });
    }
    units.push(0);
    Some(units)
}
