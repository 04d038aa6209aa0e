//! Counts the allocations that a call makes.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local!(static COUNT: Cell<usize> = const { Cell::new(0) });

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        COUNT.set(COUNT.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(start, layout) }
    }
}

/// What `call` returns, and how often it allocated on this thread.
pub fn allocations<T>(call: impl FnOnce() -> T) -> (T, usize) {
    let before = COUNT.get();
    (call(), COUNT.get() - before)
}

#[test]
fn an_allocation_is_counted() {
    assert_eq!(allocations(|| std::hint::black_box(Box::new(1))).1, 1);
}
