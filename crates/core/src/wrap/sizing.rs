//! The one loop that finds room for an array whose length only the library knows.

use std::cell::Cell;

use super::arrays::{count, start_mut, within};
use crate::symbol::Symbol;
use crate::{Error, Result};

/// Room for this many entries spares most calls a second try.
const LIKELY_ENTRIES: usize = 64;
const LIKELY_TEXT: usize = 256;
const LONGEST_TEXT: usize = 1 << 20;
pub(super) const MOST_TRIES: u8 = 10;
/// No array is given more bytes than this, whatever the library asks for.
const MOST_BYTES: usize = 256 << 20;
/// Nor more than this, where the library refuses a buffer without saying what it needs.
const MOST_BLIND_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Method {
    List,
    Probed,
    Exact,
    Text,
}

/// The state of one wrapper's tries.
pub struct Sizing {
    symbol: &'static Symbol,
    /// The status for a buffer that is too small, or 0.
    too_small: i32,
    method: Method,
    capacity: usize,
    /// The count that the library gave last, which `capacity` may exceed.
    reported: usize,
    /// The size of the array that was given last.
    bytes: Cell<usize>,
    tries: u8,
}

impl Sizing {
    #[inline]
    fn new(symbol: &'static Symbol, too_small: i32, method: Method, capacity: usize) -> Self {
        Self {
            symbol,
            too_small,
            method,
            capacity,
            reported: capacity,
            bytes: Cell::new(0),
            tries: 0,
        }
    }

    /// For a function that respects the capacity. A full buffer may be a truncated one.
    #[inline]
    pub fn list(symbol: &'static Symbol, too_small: i32) -> Self {
        Self::new(symbol, too_small, Method::List, LIKELY_ENTRIES)
    }

    /// For a function that must first be asked for the count, with no buffer.
    #[inline]
    pub fn probed(symbol: &'static Symbol, too_small: i32) -> Self {
        Self::new(symbol, too_small, Method::Probed, 0)
    }

    /// For a function that is known to need at most `capacity`.
    #[inline]
    pub fn exact(symbol: &'static Symbol, capacity: usize) -> Self {
        Self::new(symbol, 0, Method::Exact, capacity)
    }

    /// For a string, which the function may cut short without saying so.
    #[inline]
    pub fn text(symbol: &'static Symbol, too_small: i32) -> Self {
        Self::new(symbol, too_small, Method::Text, LIKELY_TEXT)
    }

    /// The capacity of this try, as C's count.
    #[inline]
    pub fn capacity<C: TryFrom<usize>>(&self) -> Result<C> {
        count(self.symbol, self.capacity)
    }

    /// Fills `items` with blanks for this try, and returns where the library writes.
    #[inline]
    pub fn room<T: Copy>(&self, items: &mut Vec<T>, blank: T) -> Result<*mut T> {
        self.reserve(items, self.capacity, blank)
    }

    #[inline]
    pub(super) fn reserve<T: Copy>(
        &self,
        items: &mut Vec<T>,
        length: usize,
        blank: T,
    ) -> Result<*mut T> {
        items.clear();
        if length > MOST_BYTES / size_of::<T>().max(1) || items.try_reserve_exact(length).is_err() {
            within(self.symbol, self.reported.max(1), 0)?;
        }
        self.bytes.set(length * size_of::<T>());
        items.resize(length, blank);
        Ok(start_mut(items))
    }

    /// Takes the outcome of a try, where `Ok(false)` is an answer that there is nothing, and the count
    /// that it left. Gives the length of the result, or `None` for another try.
    #[inline]
    pub fn settle(&mut self, outcome: Result<bool>, reported: usize) -> Result<Option<usize>> {
        let refused = match outcome {
            Ok(false) => return Ok(Some(0)),
            Ok(true) => false,
            Err(Error::Status { code, .. }) if code == self.too_small => true,
            Err(error) => return Err(error),
        };
        let capacity = self.capacity;
        let is_blind = refused && reported <= capacity && self.method == Method::List;
        if is_blind && self.bytes.get() >= MOST_BLIND_BYTES {
            return Err(Error::Unsettled { function: self.symbol.function() });
        }
        self.reported = reported;
        self.capacity = match self.method {
            Method::Probed if self.tries == 0 && reported == 0 => return Ok(Some(0)),
            Method::Probed if self.tries == 0 || refused => reported.max(capacity + 1),
            Method::Probed | Method::Exact => {
                return within(self.symbol, reported, capacity).map(Some);
            }
            Method::Text if capacity == LONGEST_TEXT => return outcome.map(|_| Some(reported)),
            Method::Text if refused || reported + 1 >= capacity => capacity * 16,
            // Some headroom, for a count that is still growing.
            Method::List if reported > capacity => reported.saturating_add(reported / 4),
            Method::List if refused || reported == capacity => capacity * 4,
            Method::List | Method::Text => return Ok(Some(reported)),
        };
        self.tries += 1;
        within(self.symbol, reported, MOST_BYTES)?;
        if self.tries == MOST_TRIES {
            Err(Error::Unsettled { function: self.symbol.function() })
        } else {
            Ok(None)
        }
    }

    /// The count that a call with no buffer left, where there is no loop to go round.
    #[inline]
    pub fn probe(too_small: i32, outcome: Result<bool>, reported: usize) -> Result<usize> {
        match outcome {
            Ok(false) => Ok(0),
            Err(error) if error.status() != Some(too_small) => Err(error),
            _ => Ok(reported),
        }
    }
}
