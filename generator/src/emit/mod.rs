pub(crate) fn emit(
    _: &crate::Inputs,
    _: &[crate::analysis::Library<'_>],
) -> anyhow::Result<crate::tree::Output> {
    Ok(Default::default())
}
