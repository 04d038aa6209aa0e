//! Builds a scene on one thread, uses it on a second and drops it on a third. Nothing races.

use std::thread;
use std::time::Duration;

use super::{Tally, sequences};
use crate::draw::Call;
use crate::libraries::Library;
use crate::setting::Setting;
use crate::{Checked, race};

pub fn run(library: &Library, setting: &Setting, calls: &[&Call], time: Duration) -> Checked {
    let mut tally = Tally::default();
    race::repeat(time, || {
        let mut scene = somewhere(library, || Ok((setting.build)()?))?;
        somewhere(library, || sequences::stir(library, setting, calls, &mut scene, &mut tally))?;
        somewhere(library, || {
            scene.dismantle();
            Ok(())
        })?;
        // What the library keeps for this thread must not have gone with the scene.
        Ok((setting.build)().map(drop)?)
    })?;
    tally.report()
}

/// Takes `step` on this thread, or on one that ends afterwards.
fn somewhere<T: Send>(library: &Library, step: impl FnOnce() -> Checked<T> + Send) -> Checked<T> {
    if fastrand::bool() {
        return step();
    }
    let entered = || (library.enter)().map_err(Into::into).and_then(|()| step());
    let there = || entered().map_err(|error| error.to_string());
    Ok(thread::scope(|scope| scope.spawn(there).join().expect("a panic ends the process"))?)
}
