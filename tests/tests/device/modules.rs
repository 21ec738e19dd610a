//! What the compiler makes of exported modules.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use feedline::device::{Export, Model};
use feedline::window::Quantizer;
use feedline_tests::project::{Project, assert_says};
use feedline_tests::{any_model, joined, root};

/// Builds and runs `main` in a crate of its own, with `modules` beside it.
fn cargo_run(name: &str, main: &str, modules: &[(String, String)]) -> Output {
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR")).join("modules");
    let folder = scratch.join(name);
    fs::create_dir_all(folder.join("src")).unwrap();
    let manifest = format!(
        "package = {{ name = '{name}', edition = '2024' }}\nworkspace = {{}}\n\
         dependencies.feedline-core.path = {:?}",
        root("core")
    );
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::copy(root("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    let mut source = format!("#![deny(warnings)]\nfn main() {{ {main} }}\n");
    for (module, text) in modules {
        fs::write(folder.join(format!("src/{module}.rs")), text).unwrap();
        source += &format!("mod {module};\n");
    }
    fs::write(folder.join("src/main.rs"), source).unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["run", "--quiet", "--offline", "--target-dir"]).arg(scratch.join("target"));
    cargo.current_dir(folder).output().unwrap()
}

#[test]
fn any_names_give_a_module_that_compiles_and_passes_its_self_test() {
    let channels =
        ["type", "self", "Acc X (m/s²)", "acc-x", "1st", "加速度", "ускорение", "a\"b\\"];
    let labels =
        ["\"]; compile_error!(\"", "*/ {x} \\", "fn", "two\nlines", "\u{202e}back", "歩く 😀"];
    let cell = |text: &str| format!("\"{}\"", text.replace('"', "\"\""));
    let mut log = format!("{},label\n", channels.map(cell).join(","));
    for (row, label) in labels.iter().flat_map(|label| [label; 2]).enumerate() {
        log += &format!("{}{}\n", format!("{row}.5,").repeat(channels.len()), cell(label));
    }
    let project = Project::with([("log.csv", log)]);
    let recipe = format!(
        "input = {{ files = ['log.csv'], channels = {channels:?}, rate_hz = 1, label = 'label' }}
         window = {{ size = 2, hop = 1 }}\n"
    );

    let allow = "allow = ['int8-clipping', 'saturation', 'coarse-counts']";
    let (mut main, mut modules) = (String::new(), Vec::new());
    for device in ["", "device.counts_per_unit = [9, 9, 9, 9, 9, 9, 9, 1e6]"] {
        let lock = project.build(&format!("{allow}\n{recipe}{device}")).unwrap().lock;
        for quantizer in [None, Some(Quantizer::new(0.02, -128))] {
            let export = Export::new(&lock, &Model::new([2, 8], quantizer)).unwrap();
            let m = format!("m{}", modules.len());
            main += &format!(
                "let mut storage = [Default::default(); {m}::STORAGE_LEN];
                 {m}::self_test(&mut {m}::Feed::new(&{m}::RECIPE, &mut storage).unwrap()).unwrap();
                 let names: Vec<_> = {m}::RECIPE.channels().iter().map(|c| c.name()).collect();
                 println!(\"{{names:?}} {{:?}}\", {m}::LABELS);"
            );
            modules.push((m, export.module().to_owned()));
        }
    }
    let output = cargo_run("odd_names", &main, &modules);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(
        String::from_utf8(output.stdout).unwrap(),
        format!("{channels:?} {labels:?}\n").repeat(4)
    );
}

#[test]
fn three_sensors_of_floats_with_any_names_join_as_in_the_build() {
    let main = r#"
        let (mut storage, mut samples) = (input::SensorStorage::new(), [0; _]);
        let (mut inlets, mut sensors) = storage.split().unwrap();
        let mut feed = input::Feed::new(&input::RECIPE, &mut samples).unwrap();
        for row in 0..200 {
            let (v, time) = ((row * row % 17) as f32 / 4.0, 10_000 * row);
            inlets.block.push(input::block::Frame { v }, time);
            _ = row % 2 == 0 && inlets.type_.push(input::type_::Frame { y: v }, time);
            _ = row % 5 == 0 && inlets.gyro_1.push(input::gyro_1::Frame { z: v }, time);
            while sensors.advance(&mut feed) {
                println!("{:?}", feed.window().samples());
            }
        }"#;
    let (project, lock) = joined::oddly_named();
    let model = joined::model(&lock);
    let module = Export::new(&lock, &model).unwrap().module().to_owned();
    let output = cargo_run("odd_sensors", main, &[("input".to_owned(), module)]);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let expected =
        joined::device_input(&project, &lock, &model).into_iter().map(|it| format!("{it:?}\n"));
    assert_eq!(String::from_utf8(output.stdout).unwrap(), String::from_iter(expected));
}

#[test]
fn a_module_has_its_models_layout_and_says_when_to_reset_it() {
    let main = r#"
        use feedline_core::feed::Mismatch;
        let mut storage = ([0.0; _], [0.0; _], [0.0; _]);
        let mut plain = plain::Feed::new(&plain::RECIPE, &mut storage.0).unwrap();
        let mut turned = turned::Feed::new(&turned::RECIPE, &mut storage.1).unwrap();
        let mut fused = fused::Feed::new(&fused::RECIPE, &mut storage.2).unwrap();
        assert_eq!(turned::check_input(&[1, 2, 3], None), Ok(()));
        assert_eq!(turned::check_input(&[1, 3, 2], None), Err(Mismatch::TimeMajor));
        for row in 0..9u8 {
            let (x, y_g, mut tensor) = (f32::from(row), f32::from(row + 10), [0.0; 6]);
            if row == 6 {
                turned.gap(1);
            }
            if plain.push(plain::Frame { x, y_g })
                & turned.push(turned::Frame { x, y_g })
                & fused.push(fused::Frame { x, y_g })
            {
                assert!(turned.window().copy_channels_first(&mut [0.0; 5]).is_err());
                turned.window().copy_channels_first(&mut tensor).unwrap();
                tensor.iter().for_each(|sample| print!("{sample} "));
                let resets = [plain::needs_reset(&plain), turned::needs_reset(&turned), fused::needs_reset(&fused)];
                println!("{}", resets.map(|is_reset| u8::from(is_reset).to_string()).concat());
            }
        }"#;
    let modules = any_model::exports().map(|(name, of)| (name.to_owned(), of.module().to_owned()));
    let output = cargo_run("any_model", main, &modules);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(String::from_utf8(output.stdout).unwrap(), any_model::PRINTED);
}

#[test]
fn a_frame_cannot_be_filled_by_position_or_in_other_types_nor_a_window_be_float() {
    let main = "
        let mut feed = watch::Feed::new(&watch::RECIPE, Box::leak(Box::new([0; _]))).unwrap();
        let _ = feed.push([1, 2, 3, 4, 5, 6]);
        let _ = feed.push(watch::Frame { ax: 1, ay: 2, az: 3, wx: 4, wy: 5 });
        let _ = feed.push(watch::Frame { wx: 57.3, ..watch::Frame::ZERO });
        let _: &[f32] = feed.window().samples();";
    let module = fs::read_to_string(root("firmware-examples/src/watch.rs")).unwrap();
    let errors = cargo_run("misuse", main, &[("watch".to_owned(), module)]).stderr;
    let expected = [
        "expected `Frame`, found `[{integer}; 6]`",
        "missing field `wz`",
        "expected `i16`, found floating-point number",
        "expected `&[f32]`, found `&[i8]`",
        "due to 4 previous errors",
    ];
    assert_says(String::from_utf8_lossy(&errors), &expected);
}
