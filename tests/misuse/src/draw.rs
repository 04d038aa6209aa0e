//! Chooses the arguments of a call: every combination in turn, or at random for a race.

use std::fmt::{Debug, Write};
use std::sync::Mutex;

use cudabind_core::Result;

use crate::race::Gate;
use crate::scene::{FromAny, Object, Scene};
use crate::steps;

/// A call of one wrapper, as the build script writes it.
pub struct Call {
    /// The wrapper's name.
    pub name: &'static str,
    /// The setting whose scenes it is called on.
    pub setting: &'static str,
    /// Whether it writes to a slice of the caller's.
    pub has_buffer: bool,
    /// Draws the arguments and calls. It gives nothing if the scene lacks a handle that is needed.
    pub run: fn(&mut Scene, &mut Draw<'_>) -> Option<Result<()>>,
}

/// Counts through every sequence of choices, where each may depend on those before it.
#[derive(Default)]
pub struct Odometer {
    /// Each choice, and how many there were to choose from.
    digits: Vec<(usize, usize)>,
    used: usize,
}

impl Odometer {
    /// The next choice of this sequence, below `count`.
    pub fn choose(&mut self, count: usize) -> usize {
        if self.used == self.digits.len() {
            self.digits.push((0, count));
        }
        self.used += 1;
        self.digits[self.used - 1].0 % count
    }

    /// Moves to the next sequence, if there is one.
    pub fn advance(&mut self) -> bool {
        self.used = 0;
        while let Some((choice, count)) = self.digits.pop() {
            if choice + 1 < count {
                self.digits.push((choice + 1, count));
                return true;
            }
        }
        false
    }
}

/// Where choices come from.
pub enum Chooser<'a> {
    /// Every combination in turn.
    Counting(&'a mut Odometer),
    /// At random, on the first or second thread of a race.
    Racing(&'a Gate, usize),
}

/// The arguments of one call, as they are chosen.
pub struct Draw<'a> {
    chooser: Chooser<'a>,
    /// The call in words, for the report of a crash.
    step: String,
    length: Option<usize>,
    has_started: bool,
}

impl<'a> Draw<'a> {
    /// Draws the arguments of `call`, and makes it.
    pub fn run(call: &Call, scene: &mut Scene, chooser: Chooser<'a>) -> Option<Result<()>> {
        let mut draw =
            Self { chooser, step: call.name.to_owned(), length: None, has_started: false };
        let outcome = (call.run)(scene, &mut draw);
        if !draw.has_started {
            // The other thread of a race still waits for this one.
            draw.step = "nothing".to_owned();
            draw.start();
            let _ = draw.finish(Ok(()));
        }
        outcome
    }

    fn choose<T>(&mut self, mut options: Vec<T>) -> Option<T> {
        let at = match &mut self.chooser {
            _ if options.is_empty() => return None,
            Chooser::Counting(odometer) => odometer.choose(options.len()),
            Chooser::Racing(..) => fastrand::usize(..options.len()),
        };
        Some(options.swap_remove(at))
    }

    fn describe(&mut self, parameter: &str, argument: impl std::fmt::Display) {
        let _ = write!(self.step, ", {parameter} = {:.40}", argument.to_string());
    }

    /// One of `values`.
    pub fn value<T: Debug>(&mut self, parameter: &str, values: impl IntoIterator<Item = T>) -> T {
        let value = self.choose(Vec::from_iter(values)).expect("the list gives a value");
        self.describe(parameter, format_args!("{value:?}"));
        value
    }

    /// The length of all the call's slices.
    pub fn length(&mut self, longest: usize) -> usize {
        let length = self.length.unwrap_or_else(|| {
            let length = match &mut self.chooser {
                Chooser::Counting(odometer) => odometer.choose(longest + 1),
                Chooser::Racing(..) => fastrand::usize(..=longest),
            };
            self.describe("length", length);
            length
        });
        *self.length.insert(length)
    }

    /// One of the scene's handles. Each argument chooses from all, so two may get the same.
    pub fn handle<'s, H: FromAny<'s>>(&mut self, parameter: &str, scene: &'s Scene) -> Option<H> {
        let (name, place, handle) = self.choose(scene.handles())?;
        self.describe(parameter, format_args!("{name}[{place}]"));
        Some(handle)
    }

    /// One of the scene's objects, which leaves it.
    pub fn owner<T: Object>(&mut self, parameter: &str, scene: &mut Scene) -> Option<T> {
        let at = self.choose(scene.owners::<T>())?;
        self.describe(parameter, scene.parts[at].0);
        scene.take(at)
    }

    /// Comes just before the call.
    pub fn start(&mut self) {
        self.has_started = true;
        match self.chooser {
            Chooser::Counting(_) => steps::note(0, &self.step),
            Chooser::Racing(gate, thread) => {
                steps::note(thread, &self.step);
                gate.start();
            }
        }
    }

    /// Takes what the call returned.
    pub fn finish<T: Debug>(&mut self, result: Result<T>) -> Result<()> {
        if let Chooser::Racing(gate, _) = self.chooser {
            // Results are dropped in turn after both calls, so that a crash is the calls' own.
            static TURN: Mutex<()> = Mutex::new(());
            gate.meet();
            let _turn = TURN.lock();
            return result.map(drop);
        }
        // Printing reads all that the result borrows. A part of the caller's buffer needs no proof.
        result.map(|value| {
            if self.length.is_none() {
                std::hint::black_box(format!("{value:?}"));
            }
        })
    }
}

/// Small indexes, and those at which a check of the range may be missing or may wrap.
pub fn indexes<T: TryFrom<i128>>() -> impl Iterator<Item = T> {
    let edges = [i32::MIN.into(), i32::MAX.into(), u32::MAX.into(), 1 << 32, u64::MAX.into()];
    [0, 1, 2, 3, 4, 15, 16, 1000, 1 << 24, -1]
        .into_iter()
        .chain(edges)
        .filter_map(|index| index.try_into().ok())
}

/// Numbers that no enum has a name for. A call that sets something takes only these.
pub fn unnamed<T: TryFrom<i128>>() -> impl Iterator<Item = T> {
    [1000, 1 << 24, i32::MAX.into(), u32::MAX.into()]
        .into_iter()
        .filter_map(|number: i128| number.try_into().ok())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_odometer_gives_each_sequence_once_when_choices_depend_on_earlier_ones() {
        let (mut odometer, mut seen) = (super::Odometer::default(), Vec::new());
        loop {
            let first = odometer.choose(3);
            seen.push((first, (first > 0).then(|| odometer.choose(first + 1))));
            if !odometer.advance() {
                break;
            }
        }
        let rest =
            [(1, 0), (1, 1), (2, 0), (2, 1), (2, 2)].map(|(first, second)| (first, Some(second)));
        assert_eq!(seen, [&[(0, None)], &rest[..]].concat());
    }
}
