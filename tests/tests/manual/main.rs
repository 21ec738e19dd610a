//! The README and the pages under `docs/`: their snippets run, and their links lead somewhere.

mod commands;
mod data_sets;
mod pages;
mod readme;
mod recipes;

use std::error::Error;
use std::fs;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use feedline_tests::{blocks, root};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// Runs `snippet` beside a build of the sample recordings, which is in `out`.
fn in_built_project(snippet: impl FnOnce() -> Result) -> Result {
    static CURRENT_DIR: Mutex<()> = Mutex::new(());
    let _turn = CURRENT_DIR.lock().unwrap_or_else(PoisonError::into_inner);
    let project = feedline_tests::watch::project();
    std::env::set_current_dir(project.path(""))?;
    snippet()
}

fn manual() -> impl Iterator<Item = (PathBuf, String)> {
    let docs = fs::read_dir(root("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|page| page.extension().unwrap() == "md").chain([root("README.md")]);
    pages.map(|page| (page.clone(), fs::read_to_string(page).unwrap()))
}

/// `code` without its indentation, and without the lines by which a test looks into a snippet.
fn bare(code: &str) -> String {
    let lines = code.lines().map(str::trim).filter(|line| !line.starts_with("seen.push("));
    lines.collect::<Vec<_>>().join("\n")
}

#[test]
fn every_rust_snippet_is_part_of_a_test() {
    let tests =
        [include_str!("pages.rs"), include_str!("readme.rs"), include_str!("../device/sources.rs")];
    let (tests, mut found) = (tests.map(bare), 0);
    for (page, text) in manual() {
        for snippet in text.split("```").filter_map(|block| block.strip_prefix("rust\n")) {
            assert!(tests.iter().any(|test| test.contains(&bare(snippet))), "{page:?}:\n{snippet}");
            found += 1;
        }
    }
    assert!(found > 0);
}

/// `c/manual.rs`, `commands.rs` and `python/test_manual.py` test the snippets that these are cut from.
#[test]
fn the_readmes_other_snippets_are_parts_of_tested_ones() {
    let pages = [
        ("c", "docs/c.md"),
        ("cpp", "docs/c.md"),
        ("cmake", "docs/c.md"),
        ("python", "docs/python.md"),
    ];
    // A README may leave lines out between paragraphs, and add lines of comment.
    let code = |text: &str| {
        let is_code = |line: &&str| !line.starts_with("// ") && !line.starts_with("# ");
        let lines = text.lines().map(str::trim).filter(is_code);
        format!("\n{}\n", lines.collect::<Vec<_>>().join("\n"))
    };
    for readme in ["README.md", "std-adapters/python/README.md"] {
        let mut found = 0;
        for (language, page) in pages {
            let tested = [page, "docs/events.md"].map(|page| blocks(page, language)).concat();
            let tested = code(&tested.join("\n"));
            for paragraph in blocks(readme, language).iter().flat_map(|block| block.split("\n\n")) {
                assert!(tested.contains(&code(paragraph)), "{readme}, not in {page}:\n{paragraph}");
                found += 1;
            }
        }
        assert!(found > 0, "{readme}");
    }
}

/// `python/test_examples_of_events.py` runs the page's other snippets, and those two examples.
#[test]
fn the_page_on_events_quotes_the_examples() {
    for (language, file) in [("toml", "gestures/gestures.toml"), ("cpp", "c/keywords/keywords.cc")]
    {
        let example = fs::read_to_string(root("firmware-examples").join(file)).unwrap();
        let snippets = blocks("docs/events.md", language);
        assert!(
            !snippets.is_empty() && snippets.iter().all(|it| bare(&example).contains(&bare(it))),
            "{file}"
        );
    }
}

#[test]
fn the_readme_links_to_every_page() {
    let readme = fs::read_to_string(root("README.md")).unwrap();
    for (page, _) in manual().filter(|(page, _)| !page.ends_with("README.md")) {
        let link = format!("](docs/{})", page.file_name().unwrap().display());
        assert!(readme.contains(&link), "{page:?}");
    }
}

#[test]
fn every_link_leads_somewhere() {
    let slug = |heading: &str| {
        heading.to_lowercase().replace(' ', "-").replace(['\'', '`', ',', '[', ']'], "")
    };
    for (page, text) in manual() {
        let prose: String = text.split("```").step_by(2).collect();
        for link in prose.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0)) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let target = fs::read_to_string(target).unwrap_or_else(|_| panic!("{page:?}: {link}"));
            let mut headings = target.lines().filter_map(|line| line.strip_prefix("## "));
            assert!(anchor.is_empty() || headings.any(|h| slug(h) == anchor), "{page:?}: {link}");
        }
    }
}
