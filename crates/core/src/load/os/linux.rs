//! The system loader of Linux.

use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_ulong, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr;

use super::Handle;

const RTLD_LAZY: c_int = 1;
const RTLD_NOLOAD: c_int = 4;
const RTLD_DI_LINKMAP: c_int = 2;
const AT_SECURE: c_ulong = 23;
const DT_NULL: usize = 0;
const DT_STRTAB: usize = 5;
const DT_SONAME: usize = 14;

/// The start of `struct link_map`, which glibc and musl share.
#[repr(C)]
struct LinkMap {
    base: usize,
    path: *const c_char,
    dynamic: *const [usize; 2],
}

unsafe extern "C" {
    fn dlopen(file: *const c_char, flags: c_int) -> *mut c_void;
    fn dlclose(handle: *mut c_void) -> c_int;
    fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void;
    fn dlinfo(handle: *mut c_void, request: c_int, answer: *mut c_void) -> c_int;
    fn dlerror() -> *const c_char;
    safe fn getauxval(kind: c_ulong) -> c_ulong;
}

/// Whether the process has more rights than whoever set its environment.
pub(crate) fn is_privileged() -> bool {
    getauxval(AT_SECURE) != 0
}

impl Handle {
    /// Loads a file, by absolute path or by bare name.
    pub(crate) fn open(file: &OsStr) -> Result<Self, String> {
        let Ok(name) = CString::new(file.as_bytes()) else {
            return Err("the path contains a NUL".to_owned());
        };
        // SAFETY: the name is a C string. Running the library's constructors is what was asked for.
        let handle = unsafe { dlopen(name.as_ptr(), RTLD_LAZY) };
        if !handle.is_null() {
            return Ok(Self(handle));
        }
        // SAFETY: the message is this thread's, and is copied before the next call to the loader.
        let message = unsafe { bytes(dlerror()) };
        let Some([b':', b' ', message @ ..]) = message.strip_prefix(file.as_bytes()) else {
            return Err(String::from_utf8_lossy(message).into_owned());
        };
        let mut reason = String::from_utf8_lossy(message).into_owned();
        // glibc passes over a library for another processor as if it were not there.
        if message.ends_with(b"No such file or directory")
            && file.as_bytes().starts_with(b"/")
            && Path::new(file).exists()
        {
            reason.push_str(" (the file exists, so it is probably for another architecture)");
        }
        Err(reason)
    }

    /// The file, if the process has it loaded already.
    pub(crate) fn existing(file: &OsStr) -> Option<Self> {
        // An empty name would mean the program itself.
        let name = CString::new(file.as_bytes()).ok().filter(|_| !file.is_empty())?;
        // SAFETY: the name is a C string, and nothing is loaded.
        let handle = unsafe { dlopen(name.as_ptr(), RTLD_LAZY | RTLD_NOLOAD) };
        if handle.is_null() { None } else { Some(Self(handle)) }
    }

    /// Gives back the reference that `open` or `existing` took. Never for a handle that was published.
    pub(in crate::load) fn close(self) {
        // SAFETY: the handle is open, and no address from it has been kept.
        unsafe { dlclose(self.0) };
    }

    /// The address of a symbol, or null.
    pub(crate) fn find(self, symbol: &str) -> *mut c_void {
        let Ok(symbol) = CString::new(symbol.as_bytes()) else { return ptr::null_mut() };
        // SAFETY: the handle is open and the name is a C string.
        unsafe { dlsym(self.0, symbol.as_ptr()) }
    }

    pub(crate) fn path(self) -> PathBuf {
        let Some(map) = self.link_map() else { return PathBuf::new() };
        // SAFETY: the loader keeps the name for as long as the library is loaded.
        Path::new(OsStr::from_bytes(unsafe { bytes(map.path) })).to_path_buf()
    }

    /// Whether this is the library's soname. Asking the loader instead would be fooled by a
    /// symbolic link from one major's name to another's file.
    pub(crate) fn is_named(self, name: &str) -> bool {
        let Some(map) = self.link_map() else { return false };
        let (mut entry, mut strings, mut soname) = (map.dynamic, 0, None);
        // SAFETY: a loaded library's dynamic section ends with `DT_NULL`, and its `DT_SONAME` is the
        // offset of a C string in its mapped string table.
        unsafe {
            loop {
                match *entry {
                    [DT_NULL, _] => break,
                    [DT_STRTAB, address] => strings = address,
                    [DT_SONAME, offset] => soname = Some(offset),
                    _ => {}
                }
                entry = entry.add(1);
            }
            let (Some(soname), 1..) = (soname, strings) else { return false };
            // glibc relocates the entry in place, unless the section is read-only; musl never does.
            if strings < map.base {
                strings += map.base;
            }
            bytes(ptr::with_exposed_provenance(strings + soname)) == name.as_bytes()
        }
    }

    fn link_map(&self) -> Option<&LinkMap> {
        let mut map = ptr::null::<LinkMap>();
        // SAFETY: this request stores one pointer, to a record that lives while the handle is open.
        unsafe {
            dlinfo(self.0, RTLD_DI_LINKMAP, (&raw mut map).cast());
            map.as_ref()
        }
    }
}

/// # Safety
///
/// `text` is null, or a C string that outlives `'a`.
unsafe fn bytes<'a>(text: *const c_char) -> &'a [u8] {
    // SAFETY: the caller's promise.
    if text.is_null() { &[] } else { unsafe { CStr::from_ptr(text) }.to_bytes() }
}
