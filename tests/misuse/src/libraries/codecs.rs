//! The libraries that encode and compress. Their safe wrappers make handles and give sizes.

use super::{Library, lack_of};
#[allow(unused_imports, reason = "only the calls from the plan use it")]
use crate::held::held as hold;
use crate::setting::Setting;

pub mod nvcomp {

    use cudabind_nvcomp::v6_0 as api;

    use super::*;

    pub const LIBRARY: Library = Library {
        name: "nvcomp",
        lack: || lack_of(api::load()),
        settings: &[Setting::on_host("host", || LIBRARY.unset("host"))],
        calls: planned_calls!("nvcomp"),
        ..Library::FURTHER
    };
}

pub mod nvjpeg {

    use cudabind_nvjpeg::v13_0 as api;

    use super::*;

    pub const LIBRARY: Library = Library {
        name: "nvjpeg",
        lack: || lack_of(api::load()),
        settings: &[
            Setting::on_host("host", || LIBRARY.unset("host")),
            // Making a handle, or asking about the hardware, takes a quarter of a second on an idle card.
            Setting { most_calls: 4, ..Setting::on_gpu("device", || LIBRARY.unset("device")) },
        ],
        calls: planned_calls!("nvjpeg"),
        ..Library::FURTHER
    };
}
