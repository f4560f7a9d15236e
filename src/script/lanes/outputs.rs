//! A protocol's output, as its judge is handed it. The two need not be in one language.

use std::sync::Arc;

use itertools::Itertools;

use crate::script::declaration::Kind;
use crate::script::sandbox::Data;
use crate::value;

/// The handler for `output` among the `kinds` that a judge expects, and what that is given.
pub(super) fn for_judge<'a>(
    kinds: &'a [Arc<Kind>],
    output: &dyn value::Data,
) -> Result<(&'a str, Data), String> {
    let (name, output) = (output.kind().unwrap_or_default(), output.value());
    let known = kinds.iter().map(|kind| &kind.name);
    let kind = kinds.iter().find(|kind| kind.name == name).ok_or_else(|| {
        format!("the judge knows no output `{name}`, only `{}`", known.format("`, `"))
    })?;
    let field = |field: &String| {
        let lacks = || format!("the judge needs the field `{field}` in the output `{name}`");
        output.field(field).map(Data::from).ok_or_else(lacks)
    };
    let entry = |name: &String| Ok((Data::string(name), field(name)?));
    let fields = match (&kind.bare, output.fields()) {
        (Some(_), [(_, only)]) => only.into(),
        (Some(bare), _) => field(bare)?,
        (None, _) => {
            Data::Table(kind.fields.iter().flatten().map(entry).collect::<Result<_, String>>()?)
        }
    };
    Ok((&kind.handler, fields))
}
