//! Matching what a recipe says with what a log says.

use unicode_normalization::UnicodeNormalization;

/// A label, recording or subject, however an editor or spreadsheet has respelled it.
///
/// Accents are composed, and a whole number loses a `.0`.
pub(crate) fn key(cell: &str) -> String {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || c == '\0');
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    match cell.split_once(['.', ',']) {
        Some((whole, "0" | "00")) if is_digits(whole.trim_start_matches('-')) => whole.to_owned(),
        _ => cell.nfc().collect(),
    }
}

/// `name` without what people do not mean as a difference: case, width, spacing, a last full stop.
pub(crate) fn fold(name: &str) -> String {
    let name = name.trim().trim_end_matches('.').nfkc().flat_map(char::to_lowercase);
    name.filter(|&c| !c.is_whitespace() && c != '_').collect()
}

/// Splits `Acceleration x (m/s^2)` or `ax [g]` into name and unit.
pub(crate) fn split_unit(name: &str) -> (&str, Option<&str>) {
    let unit = |open, close| name.strip_suffix(close)?.split_once(open);
    match unit('(', ')').or_else(|| unit('[', ']')) {
        Some((name, unit)) => (name.trim_end(), Some(unit.trim())),
        None => (name, None),
    }
}

/// The places in `names` that match `wanted` most closely: exactly, folded, or without a unit.
pub(crate) fn matches(names: &[String], wanted: &str) -> Vec<usize> {
    let folded = fold(wanted);
    let tests: [&dyn Fn(&str) -> bool; 3] =
        [&|name| name == wanted, &|name| fold(name) == folded, &|name| {
            fold(split_unit(name).0) == folded
        }];
    let places = |test: &dyn Fn(&str) -> bool| -> Vec<usize> {
        (0..names.len()).filter(|&place| test(&names[place])).collect()
    };
    tests.into_iter().map(places).find(|places| !places.is_empty()).unwrap_or_default()
}

/// The one of `known` that `typed` is most likely a slip for.
pub(crate) fn nearest<'a>(
    typed: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let typed = fold(&shorten(typed));
    let likeness = |name: &'a str| (strsim::jaro_winkler(&typed, &fold(&shorten(name))), name);
    let best = known.into_iter().map(likeness).max_by(|a, b| a.0.total_cmp(&b.0));
    best.filter(|(likeness, _)| *likeness > 0.7).map(|(_, name)| name)
}

/// `text` cut to a length that suits a message.
pub(crate) fn shorten(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// The first few of `names`, for a message.
pub(crate) fn list<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<_> =
        names.by_ref().take(30).map(|name| format!("`{}`", shorten(name))).collect();
    shown.join(", ") + if names.next().is_some() { ", …" } else { "" }
}
