//! Runs before every library's destructors, closes the slots, and waits for the other threads.

use std::ffi::c_int;
use std::time::Instant;
use std::{fs, ptr};

use super::*;

const CLOSED: u8 = 3;
/// How long the exit waits for a call that is [`Running`].
const LONGEST_CALL: Duration = Duration::from_secs(10);
/// How long it waits for threads that are busy, and so may be in any other call.
const LONGEST_GRACE: Duration = Duration::from_millis(200);

unsafe extern "C" {
    safe fn atexit(handler: extern "C" fn()) -> c_int;
    safe fn on_exit(handler: extern "C" fn(c_int, usize), argument: usize) -> c_int;
    fn fflush(stream: *mut c_void) -> c_int;
    safe fn _exit(status: c_int) -> !;
}

/// Handlers run from the newest to the oldest, so this one is registered again and again.
pub(super) fn put_first() {
    if !has_begun() {
        atexit(close);
    }
}

pub(super) extern "C" fn close() {
    if PHASE.compare_exchange(OPEN, CLOSING, SeqCst, SeqCst).is_err() {
        return;
    }
    IS_EXITING.set(true);
    fence(SeqCst);
    PATCHED.iter().for_each(Patched::undo);
    PHASE.store(WAITING, SeqCst);
    if (RUNNING.load(SeqCst) > 0 || PATCHED.iter().next().is_some()) && wait() {
        LAST_CALLS.iter().filter(|it| it.0 == std::process::id()).for_each(|it| it.1());
    }
    PHASE.store(CLOSED, SeqCst);
}

/// Whether the calls that were under way have ended.
fn wait() -> bool {
    let (start, mut calm_looks) = (Instant::now(), 0);
    // The child of a `fork` has no other thread, whatever it has inherited in `RUNNING`.
    while calm_looks < 2
        && let Some(is_busy) = is_another_thread_busy()
    {
        let is_running = RUNNING.load(SeqCst) > OWN.get();
        if is_running && start.elapsed() > LONGEST_CALL {
            on_exit(leave, 0);
            return false;
        }
        let is_calm = !is_running && (!is_busy || start.elapsed() > LONGEST_GRACE);
        calm_looks = if is_calm { calm_looks + 1 } else { 0 };
        thread::sleep(NAP);
    }
    true
}

/// Ends the process with its status, and without the destructors that a call still depends on.
extern "C" fn leave(status: c_int, _: usize) {
    // SAFETY: null stands for every stream.
    unsafe { fflush(ptr::null_mut()) };
    _exit(status);
}

/// Whether one is on a processor, or waits for one or for a device. `None` if there is no other.
fn is_another_thread_busy() -> Option<bool> {
    let Ok(threads) = fs::read_dir("/proc/self/task") else { return Some(false) };
    let (mut all, mut busy) = (0, 0);
    for thread in threads {
        let Ok(line) = thread.and_then(|it| fs::read(it.path().join("stat"))) else { continue };
        // The state follows the thread's name, which is in brackets.
        let Some(end) = line.iter().rposition(|&byte| byte == b')') else { continue };
        all += 1;
        busy += u32::from(matches!(line.get(end + 2), Some(b'R' | b'D')));
    }
    // This thread is one of those that run.
    (all > 1).then_some(busy > 1)
}
