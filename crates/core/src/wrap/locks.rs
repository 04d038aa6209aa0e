//! Locks that wrappers hold during a call, for state that a library does not synchronise.
//!
//! No user code runs under them, so a poisoned one guards nothing that is broken.

use std::sync::{Condvar, Mutex, PoisonError, RwLock};

/// One lock for the whole process.
#[derive(Default)]
pub struct Lock(RwLock<()>);

impl Lock {
    /// A lock that nobody holds.
    pub const fn new() -> Self {
        Self(RwLock::new(()))
    }

    /// Keeps every other holder out until the result is dropped.
    #[inline]
    pub fn exclusive(&self) -> impl Sized {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// Keeps exclusive holders out until the result is dropped.
    #[inline]
    pub fn shared(&self) -> impl Sized {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A lock for each handle of one kind, so that a call which waits delays only its own handle.
#[derive(Default)]
pub struct HandleLocks {
    busy: Mutex<Vec<u64>>,
    freed: Condvar,
}

struct Turn<'a>(&'a HandleLocks, u64);

impl HandleLocks {
    /// Locks that nobody holds.
    pub const fn new() -> Self {
        Self { busy: Mutex::new(Vec::new()), freed: Condvar::new() }
    }

    /// Keeps other calls on `handle` out until the result is dropped.
    pub fn of(&self, handle: u64) -> impl Sized {
        let busy = self.busy.lock().unwrap_or_else(PoisonError::into_inner);
        let busy = self.freed.wait_while(busy, |busy| busy.contains(&handle));
        busy.unwrap_or_else(PoisonError::into_inner).push(handle);
        Turn(self, handle)
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.0.busy.lock().unwrap_or_else(PoisonError::into_inner).retain(|&it| it != self.1);
        self.0.freed.notify_all();
    }
}
