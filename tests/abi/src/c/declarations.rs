//! Lists the declarations of a translation unit.

use clang::{Availability, Entity, EntityKind, StorageClass};

use super::types;
use crate::facts::{Facts, Function};

/// Adds the types, enumerators and functions among `entities`.
pub(super) fn collect(entities: &[Entity], facts: &mut Facts) {
    for entity in entities {
        match entity.get_kind() {
            EntityKind::StructDecl
            | EntityKind::UnionDecl
            | EntityKind::EnumDecl
            | EntityKind::TypedefDecl => {
                types::rust(entity.get_type().expect("it declares a type"), facts);
            }
            EntityKind::FunctionDecl => function(entity, facts),
            _ => assert!(entity.is_preprocessing(), "the proof cannot account for {entity:?}"),
        }
    }
}

fn function(entity: &Entity, facts: &mut Facts) {
    let name = entity.get_name().expect("a function has a name");
    let linked = match (entity.get_storage_class(), callees(*entity).as_slice()) {
        (Some(StorageClass::Static), [callee]) => *callee,
        (Some(StorageClass::Static), _) => {
            facts.inline.insert(name);
            return;
        }
        _ => *entity,
    };
    let ty = entity.get_type().expect("a function has a type");
    let header = super::file(entity).expect("it is in a header");
    let function = Function {
        declared: name.clone(),
        // Unlike the name, this follows an `asm` label.
        symbol: linked.get_mangled_name().expect("a function has a symbol"),
        signature: types::signature(ty, facts),
        c_type: ty.get_canonical_type().get_display_name(),
        header: header.file_name().expect("it is a file").to_string_lossy().into_owned(),
        deprecated: entity.get_availability() == Availability::Deprecated,
    };
    facts.declared.insert(name.clone());
    facts.functions.insert(name, function);
}

fn callees(entity: Entity) -> Vec<Entity> {
    let own = (entity.get_kind() == EntityKind::CallExpr).then(|| entity.get_reference()).flatten();
    own.into_iter().chain(entity.get_children().into_iter().flat_map(callees)).collect()
}
