//! Starts the closing before any destructor, though a library may register one in any call.

use std::ffi::{c_char, c_int, c_void};
use std::ptr;

use super::handler::{close, put_first};

/// `exit` drops its thread's variables before it runs any handler. So for the main thread, one
/// that is made before `main` puts our handler first.
///
/// It also makes every linker take this module's object, and with that the `exit` below.
#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = {
    struct Last;

    impl Drop for Last {
        fn drop(&mut self) {
            put_first();
        }
    }

    extern "C" fn make() {
        thread_local!(static LAST: Last = const { Last });
        LAST.with(|_| ());
    }
    make
};

/// No other thread has such a variable, so the program's own calls of `exit`, as in
/// [`std::process::exit`], come to `close_and_exit`.
///
/// The symbol is weak, so it yields to a program's own `exit` or a second version of this crate. It
/// is hidden, so no other file of the process sees it. Stable Rust can say that only in assembly.
macro_rules! define_exit {
    ($architecture:literal, $jump:literal) => {
        #[cfg(all(target_arch = $architecture, not(any(target_feature = "crt-static", miri))))]
        std::arch::global_asm!(
            ".ifndef exit; .weak exit; .hidden exit; .type exit, %function; .balign 4",
            concat!("exit: ", $jump, " {}; .endif"),
            sym close_and_exit,
        );
    };
}

define_exit!("x86_64", "jmp");
define_exit!("aarch64", "b");

#[allow(dead_code, reason = "some targets have no `exit` of ours")]
extern "C" fn close_and_exit(status: c_int) -> ! {
    const RTLD_NEXT: *mut c_void = ptr::without_provenance_mut(usize::MAX);
    unsafe extern "C" {
        fn dlsym(file: *mut c_void, name: *const c_char) -> Option<extern "C" fn(c_int) -> !>;
    }
    close();
    // SAFETY: the name ends in a NUL, and C's `exit` has the type that `dlsym` is declared with.
    let exit = unsafe { dlsym(RTLD_NEXT, c"exit".as_ptr()) };
    exit.expect("the C library has `exit`")(status)
}
