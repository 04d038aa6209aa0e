//! One shared library: whether it is loaded, and the last reason why not.
//!
//! Nothing here takes a lock. A library's constructor may call back in, and the system loader
//! holds a lock of its own meanwhile, so any lock of ours could deadlock. Threads that race each
//! search; the system maps the file once, and the first to publish wins.

use std::path::Path;
use std::sync::atomic::{AtomicI32, AtomicPtr, AtomicU8, Ordering};
use std::{fmt, ptr};

use crate::hook::{self, Callee, Hook};
use crate::ledger::Ledger;
use crate::load::copies::{self, OtherCopy};
use crate::load::outcome::{LoadFailure, Loaded, Substitute};
use crate::load::search;
#[cfg(feature = "toolkit")]
use crate::load::toolkit::{self, any_major, wish::Major};
use crate::resolver::Resolver;
use crate::spec::Spec;

/// Errors refer to their failure for ever, so only this many distinct ones keep their attempts.
const DETAILED_FAILURES: usize = 64;

/// One of NVIDIA's shared libraries. It is loaded by the first call into it, and never unloaded.
pub struct Library {
    pub(crate) spec: &'static Spec,
    hook: Option<&'static dyn Hook>,
    /// The libraries that it chooses among, if it has no file of its own.
    majors: &'static [&'static Library],
    /// What it knows of the differences between those.
    pub(crate) resolver: Option<&'static dyn Resolver>,
    loaded: AtomicPtr<Loaded>,
    last_failure: AtomicPtr<LoadFailure>,
    failures: Ledger<LoadFailure>,
    /// The reported version, or 0 until it is known.
    pub(crate) version: AtomicI32,
    /// Which `Early` entry applies, in the encoding of `Version::layout`.
    pub(crate) early: AtomicU8,
}

impl Library {
    /// # Safety
    ///
    /// `spec` must be true of the files that it names, whose functions are called as it says.
    #[doc(hidden)]
    #[inline]
    pub const unsafe fn new(spec: &'static Spec, hook: Option<&'static dyn Hook>) -> Self {
        Self {
            spec,
            hook,
            majors: &[],
            resolver: None,
            loaded: AtomicPtr::new(ptr::null_mut()),
            last_failure: AtomicPtr::new(ptr::null_mut()),
            failures: Ledger::new(),
            version: AtomicI32::new(0),
            early: AtomicU8::new(0),
        }
    }

    /// A library that stands for whichever of `majors`, which ascend, suits the process and the machine.
    ///
    /// `spec` gives only its title, its variable and its statuses.
    ///
    /// # Safety
    ///
    /// As for [`Self::new`].
    #[doc(hidden)]
    #[cfg(feature = "any-major")]
    #[inline]
    pub const unsafe fn of_any_major(
        spec: &'static Spec,
        majors: &'static [&'static Library],
        hook: Option<&'static dyn Hook>,
    ) -> Self {
        // SAFETY: the caller's promise.
        Self { majors, ..unsafe { Self::new(spec, hook) } }
    }

    /// The library that this one stands for: itself, unless it has chosen among several.
    pub(crate) fn chosen(&'static self) -> &'static Self {
        let has_own = |it: &&'static Self| self.loaded().is_some() && it.loaded() == self.loaded();
        self.majors.iter().copied().find(has_own).unwrap_or(self)
    }

    /// The library's name in messages, such as "CUDA runtime".
    #[inline]
    pub fn title(&self) -> &'static str {
        self.spec.title
    }

    /// The environment variable that names the file to load, such as `CUDABIND_NVRTC_LIBRARY`.
    #[inline]
    pub fn variable(&self) -> &'static str {
        self.spec.variable
    }

    /// The file in use and why it was chosen. `None` until a load succeeds; this does not load.
    pub fn loaded(&'static self) -> Option<&'static Loaded> {
        // SAFETY: the pointer is null or was leaked by `publish`, and its target never changes.
        unsafe { self.loaded.load(Ordering::Acquire).as_ref() }
    }

    /// The files of the library's name that the search can reach, in its order, leaving out the one
    /// in use and toolkit stubs. This loads nothing, so it does not know whether they would load.
    #[inline]
    pub fn other_copies(&'static self) -> Vec<OtherCopy> {
        if self.spec.built_in.is_some() {
            return Vec::new();
        }
        #[cfg(feature = "toolkit")]
        if !self.spec.is_plain() {
            return copies::among(toolkit::survey::files(&self.specs()), self.loaded());
        }
        copies::among(search::files(self.spec), self.loaded())
    }

    /// The library as a call sees it: searched for once, with a failure remembered.
    pub(crate) fn get(&'static self) -> Result<&'static Loaded, &'static LoadFailure> {
        self.get_for(None)
    }

    /// The same for a module of this major, which a search then prefers.
    pub(crate) fn get_for(
        &'static self,
        major: Option<u8>,
    ) -> Result<&'static Loaded, &'static LoadFailure> {
        match (self.loaded(), self.last_failure()) {
            (Some(loaded), _) => Ok(loaded),
            (None, Some(failure)) => Err(failure),
            (None, None) => self.settle(None, major),
        }
    }

    pub(crate) fn last_failure(&self) -> Option<&'static LoadFailure> {
        // SAFETY: the pointer is null or points into `self.failures`, which frees nothing.
        unsafe { self.last_failure.load(Ordering::Acquire).as_ref() }
    }

    #[inline]
    fn hook(&self) -> Option<&'static dyn Hook> {
        if hook::MAY_EXIST { self.hook } else { None }
    }

    /// Whether the hook answers this thread's next call of `callee`.
    #[inline]
    pub(crate) fn overrides(&self, callee: Callee<'_>) -> bool {
        self.hook().is_some_and(|hook| hook.overrides(callee))
    }

    /// `failure`, as a call of `function` reports it.
    #[inline]
    pub(crate) fn blamed(
        &self,
        function: &'static str,
        failure: &'static LoadFailure,
    ) -> &'static LoadFailure {
        self.hook().map_or(failure, |hook| hook.blame(function, failure))
    }

    /// What the hook loads in the library's place, if anything.
    #[inline]
    pub(crate) fn substitute(&'static self) -> Option<&'static dyn Substitute> {
        self.hook()?;
        self.get().ok()?.substitute()
    }

    /// Asks the hook, or else searches or tries the `given` file, and publishes the outcome.
    pub(crate) fn settle(
        &'static self,
        given: Option<&Path>,
        module_major: Option<u8>,
    ) -> Result<&'static Loaded, &'static LoadFailure> {
        self.attempt(|| match self.hook().and_then(|hook| hook.load(self.spec)) {
            Some(outcome) => outcome.map(|loaded| self.publish(loaded)),
            None => self.search(given, module_major).inspect_err(|_| {
                self.hook().inspect(|hook| hook.has_failed(self.spec));
            }),
        })
    }

    /// Makes an attempt to load, and remembers its failure. A refusal by the exit is not remembered.
    fn attempt(
        &'static self,
        load: impl FnOnce() -> Result<&'static Loaded, LoadFailure>,
    ) -> Result<&'static Loaded, &'static LoadFailure> {
        let outcome = self.unless_exiting(|| {
            #[cfg(feature = "exit")]
            return load().inspect(|_| crate::exit::note_opened());
            #[cfg(not(feature = "exit"))]
            load()
        });
        let Some(outcome) = outcome else {
            let title = self.spec.title;
            let message =
                Some(format!("the {title} library was not loaded: the process is exiting"));
            return Err(self.keep(LoadFailure { message, ..LoadFailure::new(self.spec) }));
        };
        outcome.map_err(|failure| self.remember(failure))
    }

    /// Does `work` in the library, unless the process's exit has closed it to this thread.
    #[inline]
    pub(crate) fn unless_exiting<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        #[cfg(feature = "exit")]
        if self.spec.closes_at_exit {
            return crate::exit::admit(work);
        }
        Some(work())
    }

    /// The same for a plain module of `major`, even if the program has not compiled that module.
    #[cfg(feature = "toolkit")]
    pub(crate) fn settle_as(
        &'static self,
        major: u8,
    ) -> Result<&'static Loaded, &'static LoadFailure> {
        if self.spec.cuda_majors.len() < 2 || self.spec.built_in.is_some() {
            return self.settle(None, Some(major));
        }
        self.attempt(|| {
            Ok(self.publish(toolkit::search::search(self.spec, None, Major::OfModule(major))?))
        })
    }

    fn remember(&self, failure: LoadFailure) -> &'static LoadFailure {
        let failure = self.keep(failure);
        self.last_failure.store(ptr::from_ref(failure).cast_mut(), Ordering::Release);
        failure
    }

    #[cfg(not(feature = "toolkit"))]
    fn search(
        &'static self,
        given: Option<&Path>,
        _: Option<u8>,
    ) -> Result<&'static Loaded, LoadFailure> {
        Ok(self.publish(search::search(self.spec, given)?))
    }

    #[cfg(feature = "toolkit")]
    fn search(
        &'static self,
        given: Option<&Path>,
        module_major: Option<u8>,
    ) -> Result<&'static Loaded, LoadFailure> {
        if self.spec.is_plain() {
            return Ok(self.publish(search::search(self.spec, given)?));
        }
        if self.spec.built_in.is_some() {
            // It belongs to no installation and no major, so the `_up` modules share the one library.
            let own = self.majors.first().copied().unwrap_or(self);
            let search = || search::search(own.spec, given).map(|loaded| own.publish(loaded));
            return Ok(self.adopt(own.loaded().map_or_else(search, Ok)?));
        }
        let search = |library: &'static Self, major| match library.loaded() {
            Some(loaded) => Ok(loaded),
            None => Ok(library.publish(toolkit::search::search(library.spec, given, major)?)),
        };
        let is_for_up = !self.majors.is_empty() || any_major::has_no_plain_module(self.spec);
        if !cfg!(feature = "any-major") || !is_for_up {
            return search(self, Major::of_module(self.spec, module_major));
        }
        let plain = self.plain_libraries();
        let with_spec =
            |spec| plain.iter().copied().find(|it| ptr::eq(it.spec, spec)).unwrap_or(self);
        let files = Vec::from_iter(plain.iter().map(|it| (it.spec, it.loaded())));
        let loaded = any_major::load(self.spec, &files, given, &|spec, major| {
            search(with_spec(spec), major)
        })?;
        Ok(self.adopt(loaded))
    }

    /// Those that it chooses among, or else itself.
    #[cfg(feature = "toolkit")]
    pub(crate) fn plain_libraries(&'static self) -> Vec<&'static Self> {
        if self.majors.is_empty() { vec![self] } else { self.majors.into() }
    }

    #[cfg(feature = "toolkit")]
    fn specs(&'static self) -> Vec<&'static Spec> {
        self.plain_libraries().iter().map(|library| library.spec).collect()
    }

    /// Makes `loaded` the file in use, unless another thread was quicker.
    pub(crate) fn publish(&'static self, loaded: Loaded) -> &'static Loaded {
        let ours = Box::into_raw(Box::new(loaded));
        let race = self.loaded.compare_exchange(
            ptr::null_mut(),
            ours,
            Ordering::AcqRel,
            Ordering::Acquire,
        );
        // SAFETY: a published pointer is never freed. If ours lost, nobody else has seen it.
        unsafe {
            match race {
                Ok(_) => &*ours,
                Err(theirs) => {
                    drop(Box::from_raw(ours));
                    &*theirs
                }
            }
        }
    }

    /// The same for a file that one of its plain libraries has published.
    #[cfg(feature = "toolkit")]
    fn adopt(&'static self, loaded: &'static Loaded) -> &'static Loaded {
        let theirs = ptr::from_ref(loaded).cast_mut();
        _ = self.loaded.compare_exchange(
            ptr::null_mut(),
            theirs,
            Ordering::AcqRel,
            Ordering::Acquire,
        );
        self.loaded().unwrap_or(loaded)
    }

    fn keep(&self, mut failure: LoadFailure) -> &'static LoadFailure {
        loop {
            if let Some(known) = self.failures.iter().find(|known| **known == failure) {
                return known;
            }
            if self.failures.iter().count() < DETAILED_FAILURES || !failure.forget_attempts() {
                return self.failures.push(failure);
            }
        }
    }
}

impl PartialEq for Library {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }
}

impl Eq for Library {}

impl fmt::Debug for Library {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.spec.title)
    }
}
