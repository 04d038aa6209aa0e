//! A setting says how to build a scene, and which calls race on it.

use cudabind_core::Result;

use crate::draw::Call;
use crate::scene::Scene;

/// How to build one scene, and what to try on it.
pub struct Setting {
    /// Its name in the lists.
    pub name: &'static str,
    /// Builds the scene anew.
    pub build: fn() -> Result<Scene>,
    /// Whether calls change the scene so much that each needs a new one.
    pub is_spent_by_a_call: bool,
    /// How many calls a round of a case makes at most. A round cannot be cut short.
    pub most_calls: usize,
    /// Which calls race on it.
    pub races: Races,
    /// Whether its cases can run only with a GPU.
    pub needs_gpu: bool,
    /// Whether its objects cannot leave the thread that made them, so that each of a race has its own.
    pub is_bound_to_thread: bool,
}

impl Setting {
    /// The usual setting, whose scene lasts and on which any two calls race.
    pub const fn on_gpu(name: &'static str, build: fn() -> Result<Scene>) -> Self {
        let (is_spent_by_a_call, is_bound_to_thread) = (false, false);
        Self {
            name,
            build,
            is_spent_by_a_call,
            most_calls: 100,
            races: Races::AnyPair,
            needs_gpu: true,
            is_bound_to_thread,
        }
    }

    /// The same where the library answers without a GPU.
    pub const fn on_host(name: &'static str, build: fn() -> Result<Scene>) -> Self {
        Self { needs_gpu: false, ..Self::on_gpu(name, build) }
    }
}

/// Which calls of a setting race on two threads.
pub enum Races {
    /// No other thread may be at work meanwhile.
    None,
    /// One case draws both calls at random.
    AnyPair,
    /// Each call has two cases: against what ends the scene, and against the other calls.
    EachCall {
        /// What ends the scene.
        ending: Call,
        /// The wrapper that does the same, and so is not among the other calls.
        wrapper: &'static str,
    },
}
