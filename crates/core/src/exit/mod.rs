//! Keeps other threads out of the libraries while the process's exit destroys them.
//!
//! `exit` runs each library's destructors and lets the other threads run on. So a handler that
//! comes before those puts every slot back to its stub, which then refuses those threads, and waits
//! for the calls that are under way. No call pays for that, except those that count as [`Running`].
//!
//! Windows ends the other threads first, and needs none of this.

use std::cell::Cell;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicPtr, AtomicU8, AtomicU32, AtomicUsize, fence};
use std::thread;
use std::time::Duration;

use crate::ledger::Ledger;

// The phases, in their order.
const OPEN: u8 = 0;
const CLOSING: u8 = 1;
const WAITING: u8 = 2;

/// How long the exit and the threads that it refuses sleep at a time.
const NAP: Duration = Duration::from_millis(1);

static PHASE: AtomicU8 = AtomicU8::new(OPEN);
static RUNNING: AtomicUsize = AtomicUsize::new(0);
static PATCHED: Ledger<Patched> = Ledger::new();
/// Each with its process, since the child of a `fork` has none of a library's threads.
static LAST_CALLS: Ledger<(u32, fn())> = Ledger::new();

thread_local! {
    static IS_EXITING: Cell<bool> = const { Cell::new(false) };
    /// This thread's share of `RUNNING`.
    static OWN: Cell<usize> = const { Cell::new(0) };
    /// Whether this thread's call is a function's first, in which the library may register destructors.
    static IS_FIRST: Cell<bool> = const { Cell::new(false) };
}

/// A slot that leads into a library.
pub(crate) struct Patched {
    pub slot: &'static AtomicPtr<c_void>,
    /// The state of its symbol, which is 0 before that is bound.
    pub state: &'static AtomicU32,
    pub stub: AtomicPtr<c_void>,
}

impl Patched {
    /// Has the exit take the patch back.
    pub(crate) fn until_exit(self) {
        let patched = PATCHED.push(self);
        IS_FIRST.set(true);
        fence(SeqCst);
        if has_begun() {
            patched.undo();
        }
    }

    fn undo(&self) {
        // The state goes first because whoever is refused by the stub reads it next.
        self.state.store(0, SeqCst);
        self.slot.store(self.stub.load(SeqCst), SeqCst);
    }
}

/// Has the exiting thread call `last`, once the others are out of the libraries.
pub(crate) fn call_last(last: fn()) {
    LAST_CALLS.push((std::process::id(), last));
}

pub(crate) fn has_begun() -> bool {
    PHASE.load(SeqCst) != OPEN
}

/// Whether another thread is ending the process. The one that does may go on calling.
pub(crate) fn refuses_this_thread() -> bool {
    let is_refused = has_begun() && !IS_EXITING.get();
    if is_refused && PHASE.load(SeqCst) == WAITING {
        // A thread that only tries again and again would look as if it were still in a call.
        thread::sleep(NAP);
    }
    is_refused
}

/// Does `work` that enters a library through no slot, such as opening it, and has the exit wait for
/// that. `None` if another thread is ending the process.
pub(crate) fn admit<T>(work: impl FnOnce() -> T) -> Option<T> {
    let _running = Running::start();
    (!refuses_this_thread()).then(work)
}

/// Notes that this thread has opened a file, whose destructors the exit's handler must come before.
pub(crate) fn note_opened() {
    IS_FIRST.set(true);
}

/// A call that the exit waits for, however long it sleeps in the library.
pub struct Running(PhantomData<*const ()>);

impl Running {
    /// `None` once the slots are closed, since the call will then be refused.
    #[inline(never)]
    pub fn start() -> Option<Self> {
        RUNNING.fetch_add(1, SeqCst);
        OWN.set(OWN.get() + 1);
        Some(Self(PhantomData)).filter(|_| PHASE.load(SeqCst) < WAITING)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        OWN.set(OWN.get() - 1);
        if OWN.get() == 0 && IS_FIRST.replace(false) {
            handler::put_first();
        }
        RUNNING.fetch_sub(1, SeqCst);
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
mod handler {
    pub(super) fn put_first() {}
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod first;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod handler;
