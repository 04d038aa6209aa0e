//! Lets two threads reach the same moment, give or take a few microseconds.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};
use std::{hint, thread};

use cudabind_core::Result;

/// A barrier for two threads that spins, since waking from a sleep takes longer than most calls.
#[derive(Default)]
pub struct Gate(AtomicUsize);

impl Gate {
    /// Waits for the other thread.
    pub fn meet(&self) {
        let both = (self.0.fetch_add(1, Ordering::SeqCst) | 1) + 1;
        let mut spins = 0_u64;
        while self.0.load(Ordering::SeqCst) < both {
            spins += 1;
            if spins > 5000 { thread::yield_now() } else { hint::spin_loop() }
        }
    }

    /// Waits for the other thread, and then up to 16 microseconds, so that each part of one call
    /// meets each part of the other in some round.
    pub fn start(&self) {
        let delay = Duration::from_nanos(fastrand::u64(..1 << fastrand::u32(4..=14)));
        self.meet();
        let start = Instant::now();
        while start.elapsed() < delay {}
    }
}

/// Runs `here` on this thread and `there` on a new one, which first calls `enter`.
pub fn pair<A, B: Send>(
    enter: fn() -> Result<()>,
    here: impl FnOnce(&Gate) -> A,
    there: impl FnOnce(&Gate) -> B + Send,
) -> (A, B) {
    let gate = Gate::default();
    thread::scope(|scope| {
        let there = scope.spawn(|| {
            enter().expect("the first thread could enter the library");
            there(&gate)
        });
        (here(&gate), there.join().expect("a panic ends the process"))
    })
}

/// Repeats `round` for `time`, and at least once.
pub fn repeat(time: Duration, mut round: impl FnMut() -> crate::Checked) -> crate::Checked {
    let (start, mut rounds) = (Instant::now(), 0);
    while rounds == 0 || start.elapsed() < time {
        round()?;
        rounds += 1;
    }
    println!("{rounds} rounds");
    Ok(())
}
