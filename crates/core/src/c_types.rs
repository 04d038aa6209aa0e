//! Macros that declare C's enums, structs and constants, in the form that is cheapest to compile.

use core::fmt;

/// Implements `Copy` and `Clone`. Deriving them would check each field a second time.
#[doc(hidden)]
#[macro_export]
macro_rules! copied {
    ($name:ident) => {
        impl Copy for $name {}

        impl Clone for $name {
            #[inline]
            fn clone(&self) -> Self {
                *self
            }
        }
    };
}

/// Declares an open enum: a newtype that holds any value and names the known ones.
///
/// After `as` comes what `Debug` calls the number, if the name alone would mislead.
#[doc(hidden)]
#[macro_export]
macro_rules! c_enum {
    (
        $(#[$meta:meta])*
        pub struct $name:ident($repr:ident) $(as $prefix:literal)? { $($variant:ident = $value:literal, $since:literal;)* }
    ) => {
        $(#[$meta])*
        #[repr(transparent)]
        #[derive(Default, PartialEq)]
        pub struct $name(pub $repr);

        $crate::copied!($name);
        impl Eq for $name {}

        impl ::core::cmp::Ord for $name {
            #[inline]
            fn cmp(&self, other: &Self) -> ::core::cmp::Ordering {
                <$repr as ::core::cmp::Ord>::cmp(&self.0, &other.0)
            }
        }

        impl ::core::cmp::PartialOrd for $name {
            #[inline]
            fn partial_cmp(&self, other: &Self) -> ::core::option::Option<::core::cmp::Ordering> {
                ::core::option::Option::Some(::core::cmp::Ord::cmp(self, other))
            }
        }

        impl ::core::hash::Hash for $name {
            #[inline]
            fn hash<H: ::core::hash::Hasher>(&self, state: &mut H) {
                H::write_i64(state, self.0 as i64);
            }
        }

        impl $name {
            $(#[doc = $since] pub const $variant: Self = Self($value);)*
        }

        impl ::core::fmt::Debug for $name {
            #[inline]
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                let names = stringify!($($value $variant)*);
                $(::core::write!(f, "{} {}: ", $prefix, self.0)?;)?
                $crate::__private::debug_enum(f, stringify!($name), names, self.0 as i64)
            }
        }
    };
}

/// Gives an open enum the bit operators.
#[doc(hidden)]
#[macro_export]
macro_rules! c_flags {
    ($name:ident) => {
        $crate::c_flags!($name, BitOr bitor BitOrAssign bitor_assign |);
        $crate::c_flags!($name, BitAnd bitand BitAndAssign bitand_assign &);
        $crate::c_flags!($name, BitXor bitxor BitXorAssign bitxor_assign ^);

        impl ::core::ops::Not for $name {
            type Output = Self;
            #[inline]
            fn not(self) -> Self {
                Self(!self.0)
            }
        }
    };
    ($name:ident, $trait:ident $method:ident $assign_trait:ident $assign:ident $operator:tt) => {
        impl ::core::ops::$trait for $name {
            type Output = Self;
            #[inline]
            fn $method(self, other: Self) -> Self {
                Self(self.0 $operator other.0)
            }
        }

        impl ::core::ops::$assign_trait for $name {
            #[inline]
            fn $assign(&mut self, other: Self) {
                self.0 = self.0 $operator other.0;
            }
        }
    };
}

/// Lets an enum of flags convert into the integers that C passes flags as.
#[doc(hidden)]
#[macro_export]
macro_rules! flag_bits {
    ($name:ident: $($integer:ident),*) => {$(
        impl ::core::convert::From<$name> for $integer {
            #[inline]
            fn from(flags: $name) -> Self {
                flags.0 as Self
            }
        }
    )*};
}

/// Declares enumerators as free constants.
#[doc(hidden)]
#[macro_export]
macro_rules! enumerators {
    ($ty:ident, $since:literal: $($name:ident = $value:literal,)*) => {
        $(#[doc = $since] pub const $name: $ty = $ty($value);)*
    };
    (deprecated $ty:ident, $since:literal: $($name:ident = $value:literal,)*) => {
        $(#[doc = $since] #[deprecated] pub const $name: $ty = $ty($value);)*
    };
}

/// Makes a C struct `Copy`, and its `Default` zeros, with its version if it has one.
#[doc(hidden)]
#[macro_export]
#[allow(clippy::crate_in_macro_def)]
macro_rules! c_struct {
    ($name:ident $(, $field:ident = $version:literal)?) => {
        $crate::copied!($name);

        impl Default for $name {
            #[inline]
            fn default() -> Self {
                #[allow(unused_mut)]
                let mut value: Self = $crate::__private::Trust::zeroed(crate::generated::TRUST);
                $(value.$field = $version;)?
                value
            }
        }
    };
}

/// The same for a C union, with a `Debug` that leaves out the members, which cannot be read.
#[doc(hidden)]
#[macro_export]
macro_rules! c_union {
    ($name:ident) => {
        $crate::c_struct!($name);

        impl ::core::fmt::Debug for $name {
            #[inline]
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.write_str(concat!(stringify!($name), " { .. }"))
            }
        }
    };
}

/// Lets the members of a struct's anonymous member be named directly, as in C.
#[doc(hidden)]
#[macro_export]
macro_rules! anonymous_member {
    ($name:ident.$field:ident: $ty:ident) => {
        impl ::core::ops::Deref for $name {
            type Target = $ty;
            #[inline]
            fn deref(&self) -> &$ty {
                &self.$field
            }
        }

        impl ::core::ops::DerefMut for $name {
            #[inline]
            fn deref_mut(&mut self) -> &mut $ty {
                &mut self.$field
            }
        }
    };
}

/// Writes the first name that `names`, a list of numbers and names, gives `value`.
#[inline]
pub fn debug_enum(f: &mut fmt::Formatter<'_>, ty: &str, names: &str, value: i64) -> fmt::Result {
    let mut words = names.split_ascii_whitespace();
    while let Some(number) = words.next() {
        // `stringify!` may set a minus sign apart from its digits.
        let (sign, digits) =
            if number == "-" { (-1, words.next().unwrap_or_default()) } else { (1, number) };
        if let (Some(name), true) = (words.next(), digits.parse() == Ok(sign * value)) {
            return f.pad(name);
        }
    }
    write!(f, "{ty}({value})")
}

#[cfg(test)]
mod tests {
    crate::c_enum! {
        /// A test's enum.
        pub struct Mode(i32) { LOW = -1, "a"; ONE = 1, "a"; FIRST = 1, "a"; TWO = 2, "a"; }
    }
    crate::c_flags!(Mode);

    #[test]
    fn debug_names_known_values_and_keeps_others() {
        let all = [Mode::LOW, Mode::FIRST, Mode::TWO, Mode::ONE | Mode::TWO, Mode(9999)];
        assert_eq!(format!("{all:?}"), "[LOW, ONE, TWO, Mode(3), Mode(9999)]");
    }
}
