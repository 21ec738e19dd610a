//! A module of the core or of the std layer imports only from floors below its own, and no files
//! import each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use feedline_tests::root;

type Floors = &'static [&'static [&'static str]];

const CORE: Floors = &[
    &["buffer", "random", "wire"],
    &["dsp", "tensor", "text"],
    &["stage", "structure"],
    &["plan"],
    &["queue", "batch", "signal", "window"],
    &["event", "format"],
    &["source", "feed", "sequence"],
    &["align"],
    &["capture", "update"],
    &["internal"],
];

const STD: Floors = &[
    &["error", "names", "wire"],
    &["disk", "queue", "structure", "text"],
    &["iter", "signal"],
    &["batch", "format", "sequence"],
    &["checkpoint", "files"],
    &["log"],
    &["recipe"],
    &["run"],
    &["device", "loader"],
    &["build"],
    &["init"],
];

/// The first name of each path that follows `crate::` in `code`, also within braces.
fn imports(code: &str) -> impl Iterator<Item = &str> {
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split(';').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths.map(|path| path.trim_start().split(|c: char| !c.is_ascii_lowercase()).next().unwrap())
}

/// The imports in the crate at `folder` that do not point down, as `file imports module`.
fn upward_imports(folder: &str, floors: Floors) -> Vec<String> {
    let floor = |module: &str| floors.iter().position(|modules| modules.contains(&module));
    let mut upward = Vec::new();
    for file in feedline::files::matching([root(folder).join("**/*.rs")]).unwrap() {
        let name = file.strip_prefix(root(folder)).unwrap();
        let module = name.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        if module == "lib" || name.ends_with("loom_tests.rs") {
            continue;
        }
        let own_floor = floor(module).unwrap_or_else(|| panic!("{module} has no floor"));
        let text = fs::read_to_string(&file).unwrap();
        let code: Vec<_> = text.lines().filter(|line| !line.trim().starts_with("//")).collect();
        for target in imports(&code.join("\n")).filter(|&target| target != module) {
            // The ground floor has nothing below it, so its modules may lean on each other.
            if floor(target).is_some_and(|floor| floor >= own_floor.max(1)) {
                upward.push(format!("{} imports {target}", name.display()));
            }
        }
    }
    upward
}

#[test]
fn the_cores_imports_point_downwards() {
    assert_eq!(upward_imports("core/src", CORE), [""; 0]);
}

#[test]
fn the_std_layers_imports_point_downwards() {
    // That one only re-exports `suggest`, whose public path is `recipe::suggest`.
    assert_eq!(upward_imports("std-adapters/src", STD), ["recipe/mod.rs imports init"]);
}

/// The paths that the tree of a `use` stands for: `a::{b, c::d}` gives `a::b` and `a::c::d`.
fn paths(tree: &str) -> Vec<String> {
    let (mut prefixes, mut paths) = (vec![String::new()], Vec::new());
    for piece in tree.split_inclusive(['{', '}', ',']) {
        let name = piece.trim_end_matches(['{', '}', ',']).split_whitespace().next();
        let path = name.map(|name| format!("{}{name}", prefixes.last().unwrap()));
        match piece.chars().next_back() {
            Some('{') => prefixes.push(path.unwrap_or_default()),
            Some('}') => {
                paths.extend(path);
                prefixes.pop();
            }
            _ => paths.extend(path),
        }
    }
    paths
}

/// The modules of the crate at `folder` whose imports lead back to themselves.
///
/// A name that a folder re-exports counts as the folder's own, so the types of one folder, such as
/// tensors and their values, may refer to each other through it.
fn in_circles(folder: &str) -> Vec<String> {
    let mut sources = BTreeMap::new();
    for file in feedline::files::matching([root(folder).join("**/*.rs")]).unwrap() {
        let name = file.strip_prefix(root(folder)).unwrap().with_extension("");
        let parts = name.iter().map(|part| part.to_str().unwrap().to_owned());
        let module: Vec<_> = parts.filter(|part| part != "mod" && part != "lib").collect();
        sources.insert(module, fs::read_to_string(&file).unwrap());
    }
    let imports_of = |(module, code): (&Vec<String>, &String)| {
        let trees = code.split("\nuse ").skip(1).map(|rest| rest.split(';').next().unwrap());
        let target = |path: String| {
            let mut target = module.clone();
            for part in path.split("::") {
                match part {
                    "crate" => target.clear(),
                    "super" => _ = target.pop(),
                    _ => target.push(part.to_owned()),
                }
            }
            while !sources.contains_key(&target) && target.pop().is_some() {}
            target
        };
        let is_apart = |other: &Vec<_>| !module.starts_with(other) && !other.starts_with(module);
        (module.clone(), Vec::from_iter(trees.flat_map(paths).map(target).filter(is_apart)))
    };
    let imports: BTreeMap<_, _> = sources.iter().map(imports_of).collect();
    assert!(imports.values().any(|targets| !targets.is_empty()));
    let leads_back = |module: &&Vec<String>| {
        let (mut seen, mut next) = (BTreeSet::new(), Vec::from_iter(&imports[*module]));
        while let Some(target) = next.pop() {
            next.extend(imports[target].iter().filter(|_| !seen.contains(target)));
            seen.insert(target);
        }
        seen.contains(module)
    };
    imports.keys().filter(leads_back).map(|module| module.join("::")).collect()
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let crates = ["core", "core/c", "alloc-adapters", "std-adapters", "std-adapters/cli"];
    for name in crates.into_iter().chain(["std-adapters/python"]) {
        assert_eq!(in_circles(&format!("{name}/src")), [""; 0], "{name}");
    }
}
