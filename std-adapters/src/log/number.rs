//! Numbers as locales write them.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// The decimal mark of a log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Decimal {
    #[serde(rename = ".")]
    Point,
    #[serde(rename = ",")]
    Comma,
}

impl Decimal {
    /// The mark that most of `cells` show. `1,234` shows none: it may be a thousand and more.
    pub(super) fn of<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        let vote = |cell| match (Self::Point.parse(cell), Self::Comma.parse(cell)) {
            (Some(_), None) => -1,
            (None, Some(_)) if !could_be_thousands(cell) => 1,
            _ => 0,
        };
        if cells.map(vote).sum::<i64>() > 0 { Self::Comma } else { Self::Point }
    }

    /// `cell` as Rust spells numbers, or `None` if it has the other mark.
    pub(super) fn respell(self, cell: &str) -> Option<Cow<'_, str>> {
        match self {
            Self::Point if cell.is_ascii() => Some(cell.into()),
            Self::Point => Some(cell.replace('−', "-").into()),
            Self::Comma if cell.contains('.') => None,
            Self::Comma => Some(cell.replace(',', ".").replace('−', "-").into()),
        }
    }

    /// The finite number in `cell`.
    pub(crate) fn parse(self, cell: &str) -> Option<f64> {
        self.respell(cell)?.parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// What would make a number of `cell`, which is none under this mark.
    pub(crate) fn remedy(self, cell: &str) -> Option<String> {
        let (other, mark) =
            if self == Self::Point { (Self::Comma, ',') } else { (Self::Point, '.') };
        if other.parse(cell).is_some() {
            return Some(format!(
                "if `{mark}` is this log's decimal mark, set `decimal = \"{mark}\"` under [input]"
            ));
        }
        has_thousands_marked(cell).then(|| "save the log without thousands separators".to_owned())
    }
}

/// As in `1,389.73`, `1.389,73`, `1 389` or `1'389`.
fn has_thousands_marked(cell: &str) -> bool {
    let is_mark = |c: char| c.is_whitespace() || ".,'’".contains(c);
    let groups = || cell.split(is_mark);
    groups().nth(1).is_some_and(|group| group.len() == 3)
        && is_number(&groups().collect::<String>())
}

/// Whether `cell` is a number under either mark.
pub(super) fn is_number(cell: &str) -> bool {
    Decimal::Point.parse(cell).or_else(|| Decimal::Comma.parse(cell)).is_some()
}

fn could_be_thousands(cell: &str) -> bool {
    let digits = cell.trim_start_matches(['-', '−', '+']);
    digits.split_once(',').is_some_and(|(whole, rest)| {
        (1..=3).contains(&whole.len()) && !whole.starts_with('0') && rest.len() == 3
    })
}
