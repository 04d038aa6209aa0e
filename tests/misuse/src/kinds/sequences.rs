//! Makes a setting's calls in a random order on one scene, so that each meets what others have left.

use std::time::Duration;

use super::Tally;
use crate::draw::{Call, Chooser, Draw};
use crate::libraries::Library;
use crate::scene::Scene;
use crate::setting::Setting;
use crate::{Checked, race};

pub fn run(library: &Library, setting: &Setting, calls: &[&Call], time: Duration) -> Checked {
    let mut tally = Tally::default();
    race::repeat(time, || {
        let mut scene = (setting.build)()?;
        stir(library, setting, calls, &mut scene, &mut tally)?;
        scene.dismantle();
        Ok(())
    })?;
    tally.report()
}

pub(super) fn stir(
    library: &Library,
    setting: &Setting,
    calls: &[&Call],
    scene: &mut Scene,
    tally: &mut Tally,
) -> Checked {
    for _ in 0..setting.most_calls {
        let call = calls[fastrand::usize(..calls.len())];
        tally.add(Draw::run(call, scene, Chooser::Wandering));
        // The call may have changed the thread's context.
        (library.enter)()?;
    }
    scene.settle();
    Ok(())
}
