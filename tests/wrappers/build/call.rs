//! Turns a wrapper's signature into a `Case` that calls it.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{FnArg, GenericArgument, PathArguments, ReturnType, Type};

use crate::surface::{Surface, Wrapper};

fn spelled(tokens: &impl ToTokens) -> String {
    tokens.to_token_stream().to_string()
}

/// The `T` of `Result<T>`.
fn success(wrapper: &Wrapper) -> Option<&Type> {
    let ReturnType::Type(_, result) = &wrapper.signature.output else { return None };
    let Type::Path(result) = &**result else { return None };
    let PathArguments::AngleBracketed(generic) = &result.path.segments.last()?.arguments else {
        return None;
    };
    if let GenericArgument::Type(ty) = generic.args.first()? { Some(ty) } else { None }
}

/// Each of the wrapper's outputs, as an expression and its type.
fn outputs(wrapper: &Wrapper) -> Option<Vec<(TokenStream, &Type)>> {
    Some(match (&wrapper.output, success(wrapper)?) {
        (Some(output), _) => {
            let fields = output.fields.iter().map(|field| (&field.ident, &field.ty));
            fields.map(|(name, ty)| (quote!(value.#name), ty)).collect()
        }
        (None, Type::Tuple(tuple)) => {
            let indices = (0..).map(syn::Index::from);
            indices.zip(&tuple.elems).map(|(index, ty)| (quote!(value.#index), ty)).collect()
        }
        (None, ty) => vec![(quote!(value), ty)],
    })
}

/// How to see each array in an output.
fn arrays(surface: &Surface, value: &TokenStream, ty: &Type) -> Vec<TokenStream> {
    let text = spelled(ty);
    let slice = match text.split(' ').next().unwrap_or_default() {
        "String" | "Flexible" => quote!(#value.as_bytes()),
        "View" => quote!(unsafe { #value.as_slice() }),
        "Vec" => quote!(&#value),
        _ if text.contains('[') => quote!(&#value[..]),
        _ => {
            let inline = surface.inline.get(&text).into_iter().flatten();
            let seen = |[accessor, field, count]: &[String; 3]| {
                let (method, array) = (format_ident!("{accessor}"), format_ident!("{field}"));
                quote!(Seen::inline(#value.#method(), &#value.#array, #count))
            };
            return inline.map(seen).collect();
        }
    };
    vec![quote!(Seen::of(#slice))]
}

/// The symbol and the roles on the report's line for this variant.
fn reported<'a>(wrapper: &Wrapper, report: &'a str) -> (&'a str, String) {
    let name = wrapper.signature.ident.to_string();
    let release = |text: &str| {
        let (major, minor) = text.split_once('.')?;
        Some((major.parse::<u8>().ok()?, minor.parse::<u8>().ok()?))
    };
    let holds = |run: &str| {
        let (first, last) = run.split_once('-').unwrap_or((run, run));
        release(first) <= Some(wrapper.release)
            && release(last).is_none_or(|it| wrapper.release <= it)
    };
    let line = report.lines().find_map(|line| match &line.split(" | ").collect::<Vec<_>>()[..] {
        [symbol, releases, wrapped, _, rest @ ..]
            if *wrapped == name.trim_end_matches("_into") && releases.split(',').any(holds) =>
        {
            Some((*symbol, rest.join(" | ")))
        }
        _ => None,
    });
    line.unwrap_or_else(|| panic!("the report has no line for {name}"))
}

pub fn case(
    library: &str,
    surface: &Surface,
    wrapper: &Wrapper,
    report: &str,
) -> Option<TokenStream> {
    let seen: Vec<_> =
        outputs(wrapper)?.iter().flat_map(|(value, ty)| arrays(surface, value, ty)).collect();
    if seen.is_empty() {
        return None;
    }
    let (mut buffers, mut arguments) = (Vec::new(), Vec::new());
    for input in &wrapper.signature.inputs {
        let FnArg::Typed(input) = input else { continue };
        let (name, ty) = (&input.pat, spelled(&input.ty));
        let handle = ty.trim_start_matches("impl Into < ").split(' ').next().unwrap_or_default();
        arguments.push(if ty.contains("mut [") {
            buffers.push(name);
            quote!(&mut #name)
        } else if surface.handles.contains(handle) {
            let handle = format_ident!("{handle}");
            quote!(module::#handle::from_raw(16 as _))
        } else if ty.starts_with('&') {
            quote!(&mut Default::default())
        } else {
            quote!(Default::default())
        });
    }
    let blanks = wrapper.signature.inputs.iter().map(spelled).filter(|it| it.contains("mut ["));
    let blanks = blanks.map(|ty| match ty.contains("MaybeUninit") {
        true => quote!(std::mem::MaybeUninit::uninit()),
        false => quote!(Default::default()),
    });
    let ((major, minor), (symbol, roles)) = (wrapper.release, reported(wrapper, report));
    let (krate, module) = (format_ident!("cudabind_{library}"), format_ident!("v{major}_{minor}"));
    let (release, name) = (format!("{major}.{minor}"), &wrapper.signature.ident);
    let text = name.to_string();
    let inline = surface.inline.get(&spelled(success(wrapper)?)).into_iter().flatten();
    let counts: BTreeSet<_> = inline.map(|[_, _, count]| count).collect();
    Some(quote!(Case {
        library: #library, release: #release, name: #text, symbol: #symbol, roles: #roles,
        counts: &[#(#counts),*],
        call: |capacity| {
            use #krate::#module as module;
            #(let mut #buffers = vec![#blanks; capacity];)*
            let (value, allocations) = allocations(|| unsafe { module::#name(#(#arguments),*) });
            let arrays = value.map(|value| vec![#(#seen),*]);
            Outcome { arrays, buffers: vec![#(#buffers.as_ptr().addr()),*], allocations }
        },
    }))
}
