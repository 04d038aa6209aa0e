//! Times calls on a real GPU, ours beside linked C's and the peers'. It changes no setting.

mod driver;
mod locks;
mod nvml;

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    driver::compare()?;
    nvml::compare()?;
    locks::compare()
}

/// Each way's median over `rounds`. The ways take turns in a rotating order, so that drift and
/// whatever one leaves behind for the next fall on all alike.
fn medians<const N: usize>(rounds: usize, mut time: impl FnMut(usize) -> f64) -> [f64; N] {
    let mut samples = [const { Vec::new() }; N];
    for round in 0..rounds {
        for way in (0..N).map(|way| (way + round) % N) {
            samples[way].push(time(way));
        }
    }
    samples.map(|mut samples| {
        samples.sort_by(f64::total_cmp);
        samples[rounds / 2]
    })
}
