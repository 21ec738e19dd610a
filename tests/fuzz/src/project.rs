//! A small recipe, with its log and lock.

use std::fmt::Write;
use std::fs;

use feedline::build::Build;
use feedline::recipe::Lock;

const RECIPE: &str = r#"
input = { files = ["walk.csv"], channels = ["x", "y"], rate_hz = 10, label = "kind" }
window = { size = 4, hop = 2 }
device = { counts_per_unit = [100, 100] }
"#;

/// Builds the recipe into the folder `built`.
pub fn lock() -> Lock {
    let mut log = String::from("x,y,kind\n");
    (0..80).for_each(|row| writeln!(log, "{},{},{}", row % 7, row % 5, row / 40).unwrap());
    fs::write("walk.csv", log).and_then(|()| fs::write("walk.toml", RECIPE)).unwrap();
    Build::open("walk.toml").and_then(|build| build.write("built")).unwrap().lock
}
