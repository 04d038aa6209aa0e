//! Macros for the functions by which a program loads a library and asks what it has.

/// Declares the functions that load the crate's static `$library`.
#[doc(hidden)]
#[macro_export]
#[allow(clippy::crate_in_macro_def)]
macro_rules! loader {
    ($library:ident) => {
        /// The shared library, which can say which file and version are loaded.
        #[inline]
        pub fn library() -> &'static $crate::Library {
            &crate::generated::$library
        }

        /// Finds and loads the library now, also after an earlier failure. Calls load it by themselves.
        #[inline]
        pub fn load() -> $crate::Result<()> {
            library().load()
        }

        /// Loads this file and looks nowhere else. Call it before anything else uses the library.
        #[inline]
        pub fn load_from(path: impl AsRef<::std::path::Path>) -> $crate::Result<()> {
            library().load_from(path)
        }
    };
}

/// Declares the functions that every release module has.
#[doc(hidden)]
#[macro_export]
#[allow(clippy::crate_in_macro_def)]
macro_rules! release {
    ($library:ident, $major:literal, $minor:literal) => {
        $crate::loader!($library);

        /// Whether this release has the function with this C name, and the library exports it.
        #[inline]
        pub fn is_available(name: &str) -> bool {
            require(name).is_ok()
        }

        /// Fails as a call to the function with this C name would if it or the library is missing.
        #[inline]
        pub fn require(name: &str) -> $crate::Result<()> {
            let release = $crate::Release::new($major, $minor);
            $crate::Module::new(release, library(), crate::generated::CATALOG).require(name)
        }
    };
}
