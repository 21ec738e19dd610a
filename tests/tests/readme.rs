//! The README's snippets, run, and the manual's links.

use std::error::Error;
use std::fs;

use feedline::tensor::Dense;
use feedline_tests::root;

#[path = "../../firmware-examples/src/watch.rs"]
mod watch;

fn on_the_device(
    sensor_fifo: [[i16; 6]; 62],
    mut run_model: impl FnMut(&[i8]),
) -> Result<usize, Box<dyn Error>> {
    use feedline_core::queue::ring::Ring;

    let mut ring = Ring::new([watch::Frame::ZERO; watch::RING_LEN]);
    let (mut tx, mut rx) = ring.split();
    let mut storage = [0; watch::STORAGE_LEN];
    let mut feed = watch::Feed::new(&watch::RECIPE, &mut storage)?;

    // In the interrupt. It never waits, and counts what it loses.
    for [ax, ay, az, wx, wy, wz] in sensor_fifo {
        tx.push(watch::Frame { ax, ay, az, wx, wy, wz });
    }

    // In the main loop. A window is one slice of int8, scaled as in training.
    while feed.advance(&mut rx) {
        run_model(feed.window().samples());
    }
    Ok(rx.delivered())
}

fn on_the_desktop(mut train: impl FnMut(Dense<&[f32]>, Dense<&[i64]>)) -> feedline::Result<()> {
    use feedline::loader::Loader;

    let loader = Loader::open("out/train*.tfrecord")?.shuffle(10_000).seed(7).epochs(3);
    for batch in loader.batch(64)? {
        let batch = batch?;
        train(batch.dense("x")?, batch.dense("label")?); // [64, 100, 6] and [64]
    }
    Ok(())
}

#[test]
fn the_snippets_are_the_readmes_and_run() {
    let unindented = |text: &str| text.lines().map(str::trim).collect::<Vec<_>>().join("\n");
    let readme = fs::read_to_string(root("README.md")).unwrap();
    let snippets: Vec<_> = readme.split("```").filter_map(|b| b.strip_prefix("rust\n")).collect();
    assert_eq!(snippets.len(), 2);
    for snippet in snippets {
        assert!(unindented(include_str!("readme.rs")).contains(&unindented(snippet)), "{snippet}");
    }

    assert_eq!(on_the_device([[0; 6]; 62], |_| panic!("a window takes 100 frames")).unwrap(), 62);

    let (project, mut shapes) = (feedline_tests::watch::project(), Vec::new());
    std::env::set_current_dir(project.path("")).unwrap();
    on_the_desktop(|x, labels| shapes.push(format!("{} {}", x.shape(), labels.shape()))).unwrap();
    assert_eq!(shapes, ["[64,100,6] [64]", "[64,100,6] [64]", "[61,100,6] [61]"].repeat(3));
}

#[test]
fn every_link_in_the_manual_leads_somewhere() {
    let pages = fs::read_dir(root("docs")).unwrap().map(|entry| entry.unwrap().path());
    for page in pages.filter(|page| page.extension().unwrap() == "md").chain([root("README.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        let prose: String = text.split("```").step_by(2).collect();
        for link in prose.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0)) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let target = fs::read_to_string(target).unwrap_or_else(|_| panic!("{page:?}: {link}"));
            let slug = |heading: &str| {
                heading.to_lowercase().replace(' ', "-").replace(['\'', '`', ','], "")
            };
            let mut headings = target.lines().filter_map(|line| line.strip_prefix("## "));
            assert!(anchor.is_empty() || headings.any(|h| slug(h) == anchor), "{page:?}: {link}");
        }
    }
}
