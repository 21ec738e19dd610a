//! `feedline inspect` on a `.tflite` model.

use std::io::Write;
use std::path::Path;

use feedline::Result;
use feedline::device::{Model, ModelState, ScoreKind};
use serde_json::json;

use crate::print;

pub fn run(path: &Path, json: bool, out: &mut impl Write) -> Result<()> {
    let model = Model::open(path)?;
    let (shape, quantizer) = (model.shape(), model.quantizer());
    let dtype = if quantizer.is_some() { "int8" } else { "float32" };
    let state = match model.state() {
        ModelState::None => "none",
        state if state.is_streaming() => "streaming",
        _ => "left over",
    };
    let scores = |of: Option<ScoreKind>| {
        of.map(|scores| if scores == ScoreKind::Logits { "logits" } else { "probabilities" })
    };
    if json {
        let input = json!({
            "dtype": dtype,
            "shape": shape,
            "scale": quantizer.map(|quantizer| quantizer.scale()),
            "zero_point": quantizer.map(|quantizer| quantizer.zero_point()),
        });
        let outputs = model.outputs().iter();
        let outputs: Vec<_> =
            outputs.map(|of| json!({ "shape": of.shape, "scores": scores(of.scores) })).collect();
        return Ok(print::json(
            out,
            &json!({ "input": input, "outputs": outputs, "state": state }),
        )?);
    }
    write!(out, "a TFLite model\ninput: {dtype} {shape:?}")?;
    if let Some(quantizer) = quantizer {
        write!(out, ", scale {}, zero point {}", quantizer.scale(), quantizer.zero_point())?;
    }
    for output in model.outputs() {
        let kind = scores(output.scores).map(|kind| format!(", {kind}")).unwrap_or_default();
        write!(out, "\noutput: {:?}{kind}", output.shape)?;
    }
    Ok(writeln!(out, "\nstate: {}", model.state())?)
}
