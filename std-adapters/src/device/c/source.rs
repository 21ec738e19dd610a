//! The source file, which has only constants.

use std::collections::BTreeSet;
use std::{fmt, iter};

use super::{Files, text};
use crate::device::description::{Number, SIGNATURE, SignalSteps, listed};
use crate::feed::Channel;
use crate::signal::Design;
use crate::window::OnGap;

pub(super) struct Source<'a>(pub &'a Files<'a>);

impl Source<'_> {
    fn write_channels(
        &self,
        f: &mut fmt::Formatter<'_>,
        array: &str,
        channels: &[Channel<'_>],
    ) -> fmt::Result {
        writeln!(
            f,
            "/* Slope, intercept, low and high; mean, deviation and counts per unit; scale and"
        )?;
        writeln!(f, " * zero point; name. */")?;
        writeln!(f, "static const feedline_channel {}_{array}[] = {{", self.0.name)?;
        for channel in channels {
            let (name, scale) = (channel.name(), channel.scale());
            let quantizer = scale.quantizer();
            let floats =
                [scale.mean(), scale.deviation(), scale.counts_per_unit(), quantizer.scale()];
            writeln!(
                f,
                "    {{{}, {}, {}, {}, {}}},",
                listed(scale.folded_line().map(text::whole)),
                listed(floats.map(text::float)),
                quantizer.zero_point(),
                text::string(name),
                name.len()
            )?;
        }
        writeln!(f, "}};\n")
    }

    /// Writes the signal steps, if there are any, and returns what points to them.
    fn write_signal(&self, f: &mut fmt::Formatter<'_>) -> Result<String, fmt::Error> {
        let Files { of, name, .. } = self.0;
        let Some(SignalSteps { design, test_digest }) = &of.steps else {
            return Ok("NULL".to_owned());
        };
        let (inputs, kernels) = (design.channels(), kernels(design));
        self.write_channels(f, "inputs", &inputs)?;
        writeln!(f, "/* The signal steps, as the words of the lock's plan. */")?;
        writeln!(
            f,
            "static const int32_t {name}_plan[] = {{\n{}}};\n",
            design.plan_lines(text::whole)
        )?;
        write!(
            f,
            r#"/* The library's code for them. No other kernel is linked. */
#ifdef __cplusplus
extern "C" {{
#endif
extern const feedline_kernel {declared};
#ifdef __cplusplus
}}
#endif
static const feedline_kernel *const {name}_kernels[] = {{{addresses}}};

static const feedline_signal {name}_signal = {{
    {name}_inputs, {inputs},
    {name}_plan, {words},
    {name}_kernels, {count},
    {test_digest:#010x}u,
}};

"#,
            declared = listed(&kernels),
            addresses = listed(kernels.iter().map(|kernel| format!("&{kernel}"))),
            inputs = inputs.len(),
            words = design.list().len(),
            count = kernels.len(),
        )?;
        Ok(format!("&{name}_signal"))
    }

    /// Writes the trigger and the detector, if there is either, and returns what points to them.
    fn write_events(&self, f: &mut fmt::Formatter<'_>) -> Result<String, fmt::Error> {
        let Some(events) = &self.0.of.events else { return Ok("NULL".to_owned()) };
        let (name, words) = (self.0.name, events.plan.events().words().chunks(8));
        writeln!(f, "/* {} */", events.comments.join("\n * "))?;
        writeln!(f, "static const int32_t {name}_events[] = {{")?;
        for line in words {
            writeln!(f, "    {},", listed(line.iter().copied().map(text::whole)))?;
        }
        writeln!(f, "}};\n")?;
        Ok(format!("{name}_events"))
    }

    fn write_alignment(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(joined) = &self.0.of.joined else { return Ok(()) };
        let (name, words) = (self.0.name, joined.alignment().words());
        writeln!(
            f,
            "/* How the sensors' frames are put on one grid, as the words of the lock's alignment. */"
        )?;
        writeln!(f, "const int32_t {name}_alignment[{}] = {{", words.len())?;
        for line in words.chunks(8) {
            writeln!(f, "    {},", listed(line.iter().copied().map(text::whole)))?;
        }
        writeln!(f, "}};\n")
    }

    fn write_rows(
        &self,
        f: &mut fmt::Formatter<'_>,
        element: &str,
        name: &str,
        rows: &[Vec<Number>],
    ) -> fmt::Result {
        writeln!(f, "static const {element} {}_{name}[] = {{", self.0.name)?;
        for row in rows {
            writeln!(f, "    {},", listed(row.iter().map(text::number)))?;
        }
        writeln!(f, "}};\n")
    }
}

/// The library's symbol for each kernel that `design` needs.
fn kernels(design: &Design) -> BTreeSet<String> {
    let places = iter::once("first").chain(iter::repeat("later"));
    let kernels = design.steps().kernels().zip(places);
    kernels.map(|(kernel, place)| format!("feedline_{}_{place}", kernel.name())).collect()
}

impl fmt::Display for Source<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Files { of, name, upper, .. } = self.0;
        writeln!(f, "/* The constants of the input pipeline. They stay in flash.\n *")?;
        writeln!(f, " * {SIGNATURE} Do not edit it; export again. */\n\n#include \"{name}.h\"\n")?;
        let is_infinite = |number: &Number| matches!(number, Number::Float(x) if x.is_infinite());
        if of.test_expected.iter().flatten().any(is_infinite) {
            writeln!(f, "#include <math.h>\n")?;
        }

        writeln!(f, "const char *const {name}_labels[{upper}_LABEL_COUNT + 1] = {{")?;
        of.labels.iter().try_for_each(|label| writeln!(f, "    {},", text::string(label)))?;
        writeln!(f, "    NULL,\n}};\n")?;
        writeln!(f, "const char *const {name}_column_names[{upper}_CHANNELS] = {{")?;
        of.columns
            .iter()
            .try_for_each(|(column, _)| writeln!(f, "    {},", text::string(column)))?;
        writeln!(f, "}};\n")?;
        self.write_channels(f, "channels", &of.channels())?;
        let (signal, events) = (self.write_signal(f)?, self.write_events(f)?);
        self.write_alignment(f)?;
        self.write_rows(f, self.0.reading_type(), "test_frames", &of.test_frames)?;
        self.write_rows(f, &format!("{name}_sample"), "test_expected", &of.test_expected)?;
        write!(
            f,
            "const feedline_recipe {name}_recipe = {{
    {upper}_FINGERPRINT,
    {name}_channels, {upper}_CHANNELS,
    {upper}_WINDOW_SIZE, {upper}_WINDOW_HOP, {flags_gaps},
    {upper}_RATE_HZ,
    {name}_test_frames, {frames},
    {name}_test_expected, {samples},
    {signal},
    {events},
}};
",
            frames = of.test_frames.len(),
            samples = of.test_expected.iter().flatten().count(),
            flags_gaps = of.windowing.on_gap() == OnGap::Flag
        )
    }
}
