//! The names under which a SavedModel's signature takes and gives dense tensors.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::{Cause, Kind, Spec, StructureError, TensorSpec};

/// A name and a spec for each dense part of a signature's `arguments`.
///
/// A part takes the name of its tensor's spec, or else of its argument. A name that is taken
/// gets `_1`, `_2` and so on.
///
/// ```
/// use feedline_alloc::structure::{input_names, spec};
///
/// let inputs = input_names([("x", spec!(ragged(f32[?, ?]))), ("x_1", spec!(i32[]))]);
/// assert!(inputs.iter().map(|(name, _)| name).eq(["x", "x_1", "x_1_1"]));
/// ```
pub fn input_names<'a>(
    arguments: impl IntoIterator<Item = (&'a str, Spec<'a>)>,
) -> Vec<(String, TensorSpec)> {
    let mut names = Names::default();
    arguments.into_iter().for_each(|(argument, spec)| names.add(argument, spec));
    names.inputs
}

#[derive(Default)]
struct Names {
    inputs: Vec<(String, TensorSpec)>,
    /// For each name that is taken, the last number that was tried after it.
    taken: HashMap<String, usize>,
}

impl Names {
    fn add(&mut self, argument: &str, spec: Spec<'_>) {
        let name = match spec.kind() {
            kind if kind.is_nest() => {
                return spec.children().for_each(|(_, child)| self.add(argument, child));
            }
            Kind::Tensor(_) if !spec.name().is_empty() => spec.name(),
            _ => argument,
        };
        spec.for_each_part(&mut |part| {
            let mut unique = String::from(name);
            while self.taken.contains_key(&unique) {
                let number = self.taken.entry_ref(name).or_default();
                *number += 1;
                unique = format!("{name}_{number}");
            }
            self.taken.insert(unique.clone(), 0);
            self.inputs.push((unique, part));
        });
    }
}

/// The name of each of a signature's `outputs`: its key in a dict, or else `output_0`,
/// `output_1` and so on. They may not nest further.
pub fn output_names(outputs: Spec<'_>) -> Result<Vec<(String, Spec<'_>)>, StructureError> {
    let kind = outputs.kind();
    if !kind.is_nest() {
        return Ok(Vec::from([("output_0".into(), outputs)]));
    }
    let named = |(position, (key, output)): (usize, (&str, _))| match kind {
        _ if Spec::kind(output).is_nest() => {
            let error = StructureError::new(Cause::Unsupported { what: "nested outputs" });
            Err(error.under(&kind, position, key))
        }
        Kind::Dict | Kind::NamedTuple => Ok((key.into(), output)),
        _ => Ok((format!("output_{position}"), output)),
    };
    outputs.children().enumerate().map(named).collect()
}

/// The name in the graph of the placeholder for `input` of the signature `key`, with the
/// characters that a name scope refuses replaced.
///
/// ```
/// assert_eq!(feedline_alloc::structure::placeholder_name("foo:bar", "x"), "foo_bar_x");
/// ```
pub fn placeholder_name(key: &str, input: &str) -> String {
    let may_start = |c: char| c.is_ascii_alphanumeric() || c == '.';
    let sanitised = |c| if may_start(c) || matches!(c, '-' | '\\') { c } else { '_' };
    format!("{key}_{input}").chars().skip_while(|&c| !may_start(c)).map(sanitised).collect()
}
