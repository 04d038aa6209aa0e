//! Plans the statics in which a crate's precautions keep their locks and what they remember.

use heck::ToShoutySnakeCase;

use super::krate::Crate;
use super::rust::Import;

/// One static. One that the base has too is the base's, so that both crates see the same.
pub(crate) struct State {
    pub name: String,
    /// The type of cudabind-core's that it has.
    pub ty: &'static str,
}

#[derive(Clone, Copy)]
pub(super) enum Purpose<'a> {
    Lock(&'a str),
    /// The handles of this kind that the library keeps.
    Kept(&'a str),
    /// The context of each handle of this kind.
    Homes(&'a str),
}

/// The static for `purpose`, and whether it is the base's.
fn locate(krate: Crate<'_>, purpose: Purpose<'_>) -> (String, bool) {
    let (name, is_inherited) = match purpose {
        Purpose::Lock(name) => (
            format!("{name}_lock"),
            krate.base().is_some_and(|it| it.policy().locks.contains_key(name)),
        ),
        Purpose::Kept(kind) => {
            let own = krate.library.classified.handles.iter().find(|it| it.name == kind);
            let theirs = own.and_then(|it| it.inherited.as_deref()).zip(krate.base());
            let theirs = theirs.filter(|(name, base)| base.policy().handles[*name].can_be_kept);
            (format!("kept_{}", theirs.map_or(kind, |(name, _)| name)), theirs.is_some())
        }
        Purpose::Homes(kind) => (format!("homes_of_{kind}"), false),
    };
    (name.to_shouty_snake_case(), is_inherited)
}

pub(super) fn import(krate: Crate<'_>, purpose: Purpose<'_>) -> Import {
    match (locate(krate, purpose), krate.base()) {
        ((name, true), Some(base)) => {
            Import::new(format!("cudabind_{}::__generated::state", base.name()), &name)
        }
        ((name, _), _) => Import::new("crate::generated::state", &name),
    }
}

/// Those that the crate defines itself.
pub(super) fn own(krate: Crate<'_>) -> Vec<State> {
    let (policy, mut all) = (krate.policy(), Vec::new());
    for (name, lock) in &policy.locks {
        all.push((
            Purpose::Lock(name),
            if lock.per_handle.is_some() { "HandleLocks" } else { "Lock" },
        ));
    }
    for (kind, handle) in &policy.handles {
        all.extend(handle.can_be_kept.then_some((Purpose::Kept(kind), "Kept")));
        all.extend(handle.context.as_ref().map(|_| (Purpose::Homes(kind), "Homes")));
    }
    let state = |(purpose, ty)| match locate(krate, purpose) {
        (name, false) => Some(State { name, ty }),
        (_, true) => None,
    };
    all.into_iter().filter_map(state).collect()
}
