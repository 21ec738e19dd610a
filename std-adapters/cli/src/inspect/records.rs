//! `feedline inspect` on a TFRecord file.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use feedline::loader::{FeatureSurvey, Survey};
use feedline::{Result, printable};
use serde_json::{Value, json};

/// Prints what the file holds. Damage is an error, after the account of what is whole.
pub fn run(path: &Path, json: bool, out: &mut impl Write) -> Result<()> {
    let survey = Survey::of(path)?;
    if json {
        writeln!(out, "{:#}", to_json(&survey))?;
    } else {
        print(&survey, out)?;
    }
    survey.first_damage.map_or(Ok(()), Err)
}

fn dtypes(feature: &FeatureSurvey) -> Option<String> {
    let names: Vec<_> = feature.kinds.iter().map(ToString::to_string).collect();
    (!names.is_empty()).then(|| names.join(" or "))
}

fn to_json(survey: &Survey) -> Value {
    let describe = |features: &BTreeMap<String, FeatureSurvey>| -> Value {
        let describe = |(name, feature): (_, &FeatureSurvey)| {
            json!({
                "name": name,
                "dtype": dtypes(feature),
                "records": feature.records,
                "min_values": feature.values.start(),
                "max_values": feature.values.end(),
            })
        };
        features.iter().map(describe).collect()
    };
    json!({
        "records": survey.records,
        "bytes": survey.bytes,
        "compression": survey.compression.to_string(),
        "examples": survey.examples,
        "features": describe(&survey.features),
        "feature_lists": describe(&survey.lists),
        "damaged": { "stretches": survey.skipped.stretches, "bytes": survey.skipped.bytes },
    })
}

fn print(survey: &Survey, out: &mut impl Write) -> io::Result<()> {
    let Survey { records, bytes, compression, examples, skipped, .. } = survey;
    writeln!(out, "TFRecord file, compression {compression}")?;
    writeln!(out, "{records} records with {bytes} bytes of data; {examples} are Examples")?;
    if skipped.stretches > 0 {
        writeln!(out, "{} damaged stretches of {} bytes in all", skipped.stretches, skipped.bytes)?;
    }
    for (title, features) in [("feature", &survey.features), ("feature list", &survey.lists)] {
        let names: Vec<_> = features.keys().map(|name| printable(name)).collect();
        let Some(width) = names.iter().map(|name| name.chars().count()).max() else { continue };
        let width = width.clamp(title.len(), 60);
        writeln!(out, "\n{title:width$}  {:8}  {:>10}  values", "dtype", "records")?;
        for (name, feature) in names.iter().zip(features.values()) {
            let values = match feature.values.clone().into_inner() {
                (fewest, most) if fewest == most => most.to_string(),
                (fewest, most) => format!("{fewest} to {most}"),
            };
            let dtype = dtypes(feature).unwrap_or("unset".to_owned());
            writeln!(out, "{name:width$}  {dtype:8}  {:>10}  {values}", feature.records)?;
        }
    }
    Ok(())
}
