//! The recipes of `docs/recipe.md` and `docs/signal.md`, and the error that `docs/logs.md` shows.

use feedline_tests::project::{Project, assert_says};
use feedline_tests::{blocks, sound};

/// The one recipe on `page`.
fn recipe(page: &str) -> String {
    let [recipe] = <[String; 1]>::try_from(blocks(page, "toml")).expect("a test for each recipe");
    recipe
}

#[test]
fn the_first_recipe_builds() {
    let rows = (0..200).map(|row| format!("{},{},{},walk\n", row % 3, row % 5, row % 7));
    let log = format!("ax,ay,az,activity\n{}", rows.collect::<String>());
    let project = Project::with([("logs/ann.csv", log)]);
    let lock = project.build(&recipe("docs/recipe.md")).unwrap().lock;
    assert_eq!((lock.train_windows(), lock.window_shape()), (3, [100, 3]));
}

#[test]
fn a_second_of_sound_or_less_gives_one_window_of_log_mel() {
    let project = Project::with([
        ("clips/no/short.wav", sound::wav(&sound::noise(1, 8000))),
        ("clips/yes/whole.wav", sound::wav(&sound::noise(2, 16_000))),
    ]);
    let lock = project.build(&recipe("docs/signal.md")).unwrap().lock;
    assert_eq!((lock.train_windows(), lock.window_shape()), (2, [49, 40]));
    assert_eq!(lock.labels(), ["no", "yes"]);
}

#[test]
fn a_bad_cell_gives_the_error_that_is_shown() {
    let recipe = "input = { files = ['log.csv'], channels = ['x', 'y'], rate_hz = 50 }
                  window = { size = 2, hop = 1 }";
    let log = "x,y\n1.5,2.5\n2.5,1.5\n3.5,12.5-3.25\n0.5,3.5\n";
    let project = Project::with([("recipe.toml", recipe), ("log.csv", log)]);
    let shown = blocks("docs/logs.md", "text").concat();
    assert_says(project.feedline("build recipe.toml -o out").stderr, &[&shown]);
}
