//! Structs and unions: their fields, and what it takes for `repr(C)` to put each where C does.

#![allow(non_upper_case_globals)]

use clang_sys::*;

use super::types::{declared_parameters, is_array};
use super::{Refusable, Surveyor};
use crate::c::spelling::{Namespace, member_name};
use crate::c::{FieldMeasure, Measure, Member, Prim, Record, Type};
use crate::parse::clang::{ClangType, Cursor};
use crate::parse::compiler::BYTE_ORDER;

/// The most that `repr(align)` allows.
const MAX_ALIGN: u64 = 1 << 29;

const PACKED: &str = "is packed, which changes its layout";

/// A field where C puts it.
struct Placed<'u> {
    cursor: Cursor<'u>,
    offset: u64,
    /// The alignment that moves the field there, if that of its type does not.
    moved_by: Option<u64>,
}

/// The fields of a record, and the alignment that they give it.
fn place(record: Cursor<'_>) -> Refusable<(Vec<Placed<'_>>, u64)> {
    let is_union = record.kind() == CXCursor_UnionDecl;
    let fields = record.ty().fields();
    if let Some(field) = fields.iter().find(|field| field.is_bit_field()) {
        return Err(match field.name() {
            name if name.is_empty() || name.contains(' ') => "has a bit-field".to_owned(),
            name => format!("has the bit-field `{name}`"),
        });
    }
    // Before C99, a last array of no elements was the way to write a flexible one.
    if let Some(last) = fields.last().filter(|last| is_empty_array(last.ty())) {
        return Err(format!("ends in the flexible array `{}`", last.name()));
    }
    let (mut placed, mut end, mut widest) = (Vec::new(), 0u64, 1);
    for cursor in fields {
        let ty = cursor.ty().canonical();
        let (Some(bits), Some(size), Some(align)) =
            (cursor.offset_in_bits(), ty.size(), ty.align())
        else {
            return Err(format!("has the field `{}`, which has no layout", cursor.name()));
        };
        let (offset, start) = (bits / 8, if is_union { 0 } else { end });
        let alignments = std::iter::successors(Some(align), |align| align.checked_mul(2));
        let mut fitting = alignments.filter(|&align| start.next_multiple_of(align) == offset);
        let needed = fitting.next().ok_or(PACKED)?;
        placed.push(Placed { cursor, offset, moved_by: (needed > align).then_some(needed) });
        (end, widest) = (offset + size, widest.max(needed));
    }
    Ok((placed, widest))
}

pub(super) fn is_empty_array(ty: ClangType<'_>) -> bool {
    let ty = ty.canonical();
    is_array(ty) && ty.length().unwrap_or(0) == 0
}

/// Whether the declaration has GCC's attribute for big-endian fields.
pub(super) fn is_marked_big_endian(declaration: Cursor<'_>) -> bool {
    let is_mark = |child: &Cursor<'_>| {
        child.kind() == CXCursor_AnnotateAttr && child.name() == format!("{BYTE_ORDER} big-endian")
    };
    declaration.has_attributes() && declaration.children().iter().any(is_mark)
}

pub(super) const BIG_ENDIAN: &str = "stores its fields in big-endian order";

impl Surveyor<'_> {
    /// Translates the definition of a struct or union.
    pub(super) fn record(&self, record: Cursor<'_>) -> Refusable<Record> {
        let at = self.headers.place(&record.location());
        if is_marked_big_endian(record) || at.is_some_and(|at| self.headers.is_big_endian(at)) {
            return Err(BIG_ENDIAN.to_owned());
        }
        let union = record.kind() == CXCursor_UnionDecl;
        let cursors = record.ty().fields();
        let types: Refusable<Vec<_>> =
            cursors.iter().map(|field| self.ty(field.ty(), &declared_parameters(*field))).collect();
        let (types, (placed, natural)) = (types?, place(record)?);
        let align = record.ty().align().unwrap_or(natural);
        if align < natural {
            return Err(PACKED.to_owned());
        } else if align > MAX_ALIGN {
            return Err("has a greater alignment than Rust allows".to_owned());
        } else if union && placed.is_empty() {
            return Err("is a union with no members, which Rust does not have".to_owned());
        }

        let is_anonymous = |field: &Cursor<'_>| field.ty().declaration().is_anonymous_member();
        let c_names: Vec<_> =
            cursors.iter().filter(|it| !is_anonymous(it)).map(|it| it.name()).collect();
        let mut namespace = Namespace::default();
        let spelled = c_names.iter().map(|name| (name.as_str(), member_name(name)));
        let mut names = namespace.claim_all(spelled.collect()).into_iter();
        let mut fields = Vec::new();
        for (field, ty) in placed.iter().zip(types) {
            let anonymous = is_anonymous(&field.cursor);
            let name = if anonymous { String::new() } else { names.next().unwrap_or_default() };
            if let Some(align) = field.moved_by {
                let name =
                    namespace.claim(format!("_align_{}", if anonymous { "member" } else { &name }));
                fields.push(Member::new(name, aligner(align)));
            }
            fields.push(Member { anonymous, ..Member::new(name, ty) });
        }
        Ok(Record { union, align: u32::try_from(align).ok().filter(|_| align > natural), fields })
    }
}

/// A type of no size that makes the next field start at a multiple of `align`.
///
/// Bytes of padding would do that too, but they would count as integers when the struct is passed
/// by value, and so move its floats into other registers.
fn aligner(align: u64) -> Type {
    let none_of = |prim| Type::Array(Box::new(Type::Prim(prim)), 0);
    match [Prim::U16, Prim::U32, Prim::U64].into_iter().find(|prim| prim.size() == align) {
        Some(prim) => none_of(prim),
        None => Type::Unnamed(Box::new(Record {
            union: false,
            align: u32::try_from(align).ok(),
            fields: vec![Member::new("_empty".to_owned(), none_of(Prim::U8))],
        })),
    }
}

/// What clang says of the layout of `ty`. With `inside`, that includes the fields of a record.
pub(super) fn measure(ty: ClangType<'_>, inside: bool) -> Option<Measure> {
    let mut whole = Measure { size: ty.size()?, align: ty.align()?, fields: Vec::new() };
    if inside && ty.kind() == CXType_Record {
        let mut index = 0;
        for Placed { cursor, offset, moved_by } in place(ty.declaration()).ok()?.0 {
            index += usize::from(moved_by.is_some());
            // A named type is measured on its own.
            let ty = cursor.ty().canonical();
            whole.fields.push(FieldMeasure {
                index,
                offset,
                ty: measure(ty, ty.declaration().is_unnamed())?,
            });
            index += 1;
        }
    }
    Some(whole)
}

/// Whether a record has a stated alignment or packing whose effect cannot be told from its layout
/// here, and so may be another where `long` is narrower.
pub(super) fn has_hidden_alignment(record: Cursor<'_>) -> bool {
    let is_marked = |cursor: Cursor<'_>| {
        cursor.has_attribute(CXCursor_AlignedAttr) || cursor.has_attribute(CXCursor_PackedAttr)
    };
    let Ok((fields, natural)) = place(record) else { return false };
    let in_field = |field: &Placed<'_>| {
        let inner = field.cursor.ty().canonical().declaration();
        is_marked(field.cursor) || (inner.is_unnamed() && has_hidden_alignment(inner))
    };
    fields.iter().any(in_field)
        || record.has_attribute(CXCursor_PackedAttr)
        || (is_marked(record) && record.ty().align() == Some(natural))
}
