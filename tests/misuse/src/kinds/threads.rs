//! Deals a scene's objects to two threads, which each make one call at the same moment.

use std::time::Duration;

use super::Tally;
use crate::draw::{Call, Chooser, Draw};
use crate::libraries::Library;
use crate::race::Gate;
use crate::scene::Scene;
use crate::setting::Setting;
use crate::{Checked, race};

/// Each round draws a call for each thread from `calls`. The first thread built the scene, and the
/// statuses that are reported are the second's.
pub fn run(library: &Library, setting: &Setting, calls: [&[&Call]; 2], time: Duration) -> Checked {
    let mut tally = Tally::default();
    // Scenes that last are the ones that take long to build.
    let calls_in_a_round = if setting.is_spent_by_a_call { 1 } else { setting.most_calls.min(20) };
    let mut round = || -> Checked<bool> {
        let is_bound = setting.is_bound_to_thread;
        let [mut here, mut there] =
            if is_bound { Default::default() } else { (setting.build)()?.deal() };
        let side = |thread: usize, dealt: &mut Scene, gate: &Gate| {
            let mut own = is_bound.then(|| (setting.build)().expect("the scene can be built"));
            let scene = own.as_mut().unwrap_or(dealt);
            let calls = calls[thread];
            let call = |_| {
                Draw::run(
                    calls[fastrand::usize(..calls.len())],
                    scene,
                    Chooser::Racing(gate, thread),
                )
            };
            Vec::from_iter((0..calls_in_a_round).filter_map(call))
        };
        let (_, outcomes) = race::pair(
            library.enter,
            |gate| side(0, &mut here, gate),
            |gate| side(1, &mut there, gate),
        );
        outcomes.iter().for_each(|&outcome| tally.add(Some(outcome)));
        (library.enter)()?;
        here.settle();
        there.settle();
        Ok(!outcomes.is_empty())
    };
    // A deal may leave the second thread without the handles for its call, so a round has several.
    race::repeat(time, || {
        for _ in 0..100 {
            if round()? {
                break;
            }
        }
        Ok(())
    })?;
    tally.report()
}
