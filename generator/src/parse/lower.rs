//! Lowers bindgen's Rust output to the model's declarations.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, bail, ensure};
use quote::ToTokens;
use syn::{Expr, Item, Lit};

use super::PROBE;
use crate::c::{Kind, Member, Prim, Record, Signature, Type};

type Decls = Vec<(String, Kind)>;

/// The declarations in `output`, and the expansion of each probed macro.
pub(super) fn lower(output: &str) -> Result<(Decls, BTreeMap<String, String>)> {
    let file = syn::parse_file(output).context("bindgen's output is not Rust")?;
    let (mut decls, mut expansions) = (Decls::new(), BTreeMap::new());
    for item in &file.items {
        match item {
            Item::Const(item) => {
                let name = item.ident.to_string();
                match name.strip_prefix(PROBE) {
                    Some(name) => drop(expansions.insert(name.to_owned(), text(&item.expr)?)),
                    None => decls.push((name, enumerator(&item.ty, &item.expr)?)),
                }
            }
            Item::Impl(block) => {
                for item in &block.items {
                    let syn::ImplItem::Const(item) = item else {
                        bail!(
                            "`{}` has bit-fields or a flexible array, which are not supported",
                            block.self_ty.to_token_stream()
                        );
                    };
                    decls.push((item.ident.to_string(), enumerator(&item.ty, &item.expr)?));
                }
            }
            Item::Struct(item) => {
                let kind = structure(item).with_context(|| format!("in `{}`", item.ident))?;
                decls.push((item.ident.to_string(), kind));
            }
            Item::Union(item) => {
                let kind = record(true, &item.attrs, item.fields.named.iter())
                    .with_context(|| format!("in `{}`", item.ident))?;
                decls.push((item.ident.to_string(), kind));
            }
            Item::Type(item) => {
                decls.push((item.ident.to_string(), Kind::Alias(lower_type(&item.ty)?)))
            }
            // bindgen writes a typedef of an enum as `pub use self::tag as name`.
            Item::Use(item) => {
                if let syn::UseTree::Path(path) = &item.tree
                    && let syn::UseTree::Rename(rename) = &*path.tree
                {
                    decls.push((
                        rename.rename.to_string(),
                        Kind::Alias(Type::Named(rename.ident.to_string())),
                    ));
                }
            }
            Item::ForeignMod(block) => {
                for item in &block.items {
                    decls.push(function(item)?);
                }
            }
            other => bail!("cannot account for `{}`", other.to_token_stream()),
        }
    }
    Ok((inline_unnamed(decls), expansions))
}

fn is_unnamed(name: &str) -> bool {
    name.contains("_bindgen_ty_")
}

/// Puts the types that bindgen numbered back where C has them. An unnamed enum is its integer type.
fn inline_unnamed(decls: Decls) -> Decls {
    fn fill(kind: &mut Kind, unnamed: &HashMap<String, Kind>) {
        for ty in kind.types_mut() {
            ty.leaves_mut(&mut |leaf| {
                let Type::Named(name) = &*leaf else { return };
                let Some(mut kind) = unnamed.get(name).cloned() else { return };
                fill(&mut kind, unnamed);
                match kind {
                    Kind::Record(record) => *leaf = Type::Unnamed(Box::new(record)),
                    Kind::Enum(repr) => *leaf = Type::Prim(repr),
                    _ => {}
                }
            });
        }
    }
    let (unnamed, mut named): (Decls, Decls) =
        decls.into_iter().partition(|(name, _)| is_unnamed(name));
    let unnamed = unnamed.into_iter().collect();
    named.iter_mut().for_each(|(_, kind)| fill(kind, &unnamed));
    named
}

fn text(expr: &Expr) -> Result<String> {
    let Expr::Lit(syn::ExprLit { lit, .. }) = expr else { bail!("a macro probe is not a string") };
    let bytes = match lit {
        Lit::ByteStr(literal) => literal.value(),
        Lit::CStr(literal) => literal.value().into_bytes(),
        _ => bail!("a macro probe is not a string"),
    };
    Ok(String::from_utf8_lossy(&bytes).trim_end_matches('\0').trim().to_owned())
}

fn integer(expr: &Expr) -> Result<i128> {
    match expr {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(literal), .. }) => Ok(literal.base10_parse()?),
        Expr::Unary(syn::ExprUnary { op: syn::UnOp::Neg(_), expr, .. }) => Ok(-integer(expr)?),
        Expr::Call(call) if call.args.len() == 1 => integer(&call.args[0]),
        other => bail!("`{}` is not an integer", other.to_token_stream()),
    }
}

fn enumerator(ty: &syn::Type, value: &Expr) -> Result<Kind> {
    Ok(Kind::Enumerator { ty: lower_type(ty)?, value: integer(value)? })
}

fn structure(item: &syn::ItemStruct) -> Result<Kind> {
    let first = item.fields.iter().next();
    match first.map(|field| (&field.ident, &field.ty)) {
        Some((None, ty)) => match lower_type(ty)? {
            Type::Prim(repr) => Ok(Kind::Enum(repr)),
            other => bail!("an enum cannot be held in `{other}`"),
        },
        Some((Some(name), _)) if name == "_unused" || name == "_address" => Ok(Kind::Opaque),
        _ => record(false, &item.attrs, item.fields.iter()),
    }
}

fn record<'a>(
    union: bool,
    attrs: &[syn::Attribute],
    fields: impl Iterator<Item = &'a syn::Field>,
) -> Result<Kind> {
    let mut record = Record { union, align: None, fields: Vec::new() };
    for attr in attrs.iter().filter(|attr| attr.path().is_ident("repr")) {
        let text = attr.meta.to_token_stream().to_string().replace(' ', "");
        ensure!(!text.contains("packed"), "packed structs are not supported");
        if let Some((_, rest)) = text.split_once("align(") {
            record.align = Some(rest.trim_end_matches(')').parse()?);
        }
    }
    for field in fields {
        let name = field.ident.as_ref().map(ToString::to_string).unwrap_or_default();
        ensure!(!name.starts_with("_bitfield"), "bit-fields are not supported");
        if !name.starts_with("__bindgen_padding") {
            let anonymous = name.starts_with("__bindgen_anon");
            let name = if anonymous { String::new() } else { unmangle(name) };
            record.fields.push(Member { anonymous, ..Member::new(name, lower_type(&field.ty)?) });
        }
    }
    Ok(Kind::Record(record))
}

/// Takes back the underscore that bindgen adds to names that are no keywords, such as `str`.
fn unmangle(name: String) -> String {
    match name.strip_suffix('_') {
        Some(bare) if bare == "str" || (bare != "bool" && Prim::from_rust(bare).is_some()) => {
            bare.to_owned()
        }
        _ => name,
    }
}

fn function(item: &syn::ForeignItem) -> Result<(String, Kind)> {
    let syn::ForeignItem::Fn(item) = item else {
        bail!("variables are not supported: `{}`", item.to_token_stream())
    };
    let name = item.sig.ident.to_string();
    ensure!(item.sig.variadic.is_none(), "`{name}` is variadic, which is not supported");
    let params = item.sig.inputs.iter().filter_map(|input| match input {
        syn::FnArg::Typed(param) => Some((param.pat.to_token_stream().to_string(), &*param.ty)),
        syn::FnArg::Receiver(_) => None,
    });
    let signature = signature(params, &item.sig.output).with_context(|| format!("in `{name}`"))?;
    Ok((name, Kind::Function(signature)))
}

fn signature<'a>(
    params: impl Iterator<Item = (String, &'a syn::Type)>,
    output: &syn::ReturnType,
) -> Result<Signature> {
    let member =
        |(name, ty): (String, &syn::Type)| Ok(Member::new(unmangle(name), lower_type(ty)?));
    let ret = match output {
        syn::ReturnType::Default => Type::Void,
        syn::ReturnType::Type(_, ty) => lower_type(ty)?,
    };
    Ok(Signature { params: params.map(member).collect::<Result<_>>()?, ret, label: None })
}

fn lower_type(ty: &syn::Type) -> Result<Type> {
    Ok(match ty {
        syn::Type::Ptr(pointer) => lower_type(&pointer.elem)?
            .pointer(matches!(pointer.mutability, syn::PointerMutability::Const(_))),
        syn::Type::Array(array) => {
            Type::Array(Box::new(lower_type(&array.elem)?), integer(&array.len)?.try_into()?)
        }
        syn::Type::FnPtr(callback) => {
            let name = |param: &syn::NamedArg| {
                param.name.as_ref().map(|name| name.0.to_string()).unwrap_or_default()
            };
            let params = callback.inputs.iter().map(|param| (name(param), &param.ty));
            Type::Callback(Box::new(signature(params, &callback.output)?))
        }
        syn::Type::Path(path) => {
            let last = path.path.segments.last().context("a type has an empty path")?;
            let name = last.ident.to_string();
            match &last.arguments {
                syn::PathArguments::None if name == "c_void" => Type::Void,
                syn::PathArguments::None => {
                    Prim::from_rust(&name).map_or(Type::Named(name), Type::Prim)
                }
                syn::PathArguments::AngleBracketed(list) if name == "Option" => {
                    match list.args.first() {
                        Some(syn::GenericArgument::Type(inner)) => lower_type(inner)?,
                        _ => bail!("an `Option` holds no type"),
                    }
                }
                _ => bail!("the type `{}` is not supported", ty.to_token_stream()),
            }
        }
        _ => bail!("the type `{}` is not supported", ty.to_token_stream()),
    })
}
