//! Fields in a log's path, such as the subject in `{subject}-{activity}.csv`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{self, Path};

use regex_lite::Regex;

use crate::names;
use crate::{Error, Result};

/// The value of each field, by its name.
pub(crate) type Fields = BTreeMap<String, String>;

/// One or more forms of path, which have the same fields.
#[derive(Debug)]
pub(crate) struct PathPattern {
    forms: Vec<PathForm>,
    pub(crate) names: Vec<String>,
}

#[derive(Debug)]
struct PathForm {
    text: String,
    regex: Regex,
    names: Vec<String>,
}

impl PathPattern {
    /// A path is read by the first of `texts` that fits it.
    pub fn first_of(texts: &[String]) -> Result<Self> {
        let forms = texts.iter().map(|text| PathForm::new(text)).collect::<Result<Vec<_>>>()?;
        let fields: BTreeSet<_> = forms.iter().map(|it| BTreeSet::from_iter(&it.names)).collect();
        match fields.len() {
            1 => Ok(Self { names: forms[0].names.clone(), forms }),
            _ => Err(Error::config("each `path_pattern` in a list must have the same fields")),
        }
    }

    pub fn fields_of(&self, path: &Path) -> Result<Fields> {
        let whole = path::absolute(path)?.to_string_lossy().replace(path::MAIN_SEPARATOR, "/");
        let whole = names::composed(&whole);
        let found = self.forms.iter().find_map(|form| Some((form, form.regex.captures(&whole)?)));
        let (form, found) = found.ok_or_else(|| {
            let texts = names::list(self.forms.iter().map(|form| form.text.as_str()));
            Error::data(format!("the path does not end as {texts} says")).with_remedy(
                "`path_pattern` must cover the file's whole name; `*` stands for any part of it",
            )
        })?;
        let field = |(name, value): (&String, Option<regex_lite::Match<'_>>)| {
            let value = names::key(value.map_or("", |value| value.as_str()));
            match names::key_fault(&value) {
                Some(fault) => Err(Error::data(format!("`{name}` in this path {fault}"))),
                None => Ok((name.clone(), value)),
            }
        };
        form.names.iter().zip(found.iter().skip(1)).map(field).collect()
    }
}

impl PathForm {
    /// A field matches one or more characters and `*` any number. Both are lazy, and stop at `/`.
    fn new(text: &str) -> Result<Self> {
        let refuse = |cause: &str| Error::config(format!("`path_pattern` {cause}"));
        let literal = |text: &str| regex_lite::escape(text).replace(r"\*", "[^/]*?");
        let (mut regex, mut names, mut rest) = ("(?:^|/)".to_owned(), Vec::<String>::new(), text);
        while let Some((before, after)) = rest.split_once('{') {
            let (name, after) =
                after.split_once('}').ok_or_else(|| refuse("has `{` without `}`"))?;
            if name.is_empty() || names.iter().any(|other| other == name) {
                return Err(refuse("must give each field a name of its own"));
            }
            if before.is_empty() && !names.is_empty() {
                return Err(refuse("needs something between two fields"));
            }
            regex.extend([&literal(&names::composed(before)), "([^/]+?)"]);
            names.push(name.to_owned());
            rest = after;
        }
        if names.is_empty() {
            return Err(refuse("has no field, such as `{subject}`"));
        }
        let regex = Regex::new(&[&regex, &literal(&names::composed(rest)), "$"].concat());
        Ok(Self { text: text.to_owned(), regex: regex.map_err(|_| refuse("is too long"))?, names })
    }
}

/// Fields as a message shows them.
pub(crate) fn describe(fields: &Fields) -> String {
    let fields = fields.iter().map(|(name, value)| format!("{name} `{}`", names::shorten(value)));
    fields.collect::<Vec<_>>().join(", ")
}
