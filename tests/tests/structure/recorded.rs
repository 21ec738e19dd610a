//! Seeded cases that TensorFlow answered: see tests/tensorflow/structure.py.

use std::fmt::Write;
use std::fs::File;
use std::io::{BufRead, BufReader};

use feedline::format::compressed_element::{compress, uncompress};
use feedline::structure::{Element, Kind, SpecBuf, Value, input_names, placeholder_name};
use feedline_tests::{hex, root, succeed, tensorflow};
use flate2::read::GzDecoder;
use serde_json::{Value as Json, json};

use crate::json::{element, list, size, spec, text};
use crate::{from_proto, to_proto};

/// The `count` cases of one `kind`, each with its line number.
pub fn cases(kind: &str, count: usize) -> Vec<(usize, Json)> {
    let file = GzDecoder::new(File::open(root("tests/recorded/structure.jsonl.gz")).unwrap());
    let all =
        BufReader::new(file).lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap());
    let cases: Vec<(usize, Json)> =
        all.enumerate().filter(|(_, case): &(_, Json)| case["case"] == kind).collect();
    assert_eq!(cases.len(), count);
    cases
}

/// `None` where TensorFlow had no answer to give.
fn answer(json: &Json) -> Option<SpecBuf> {
    (!json.is_null()).then(|| spec(json))
}

#[test]
fn specs_relate_as_in_tensorflow() {
    for (_, case) in cases("relation", 200) {
        let (a, b) = (spec(&case["a"]), spec(&case["b"]));
        assert_eq!(case["equal"], a == b, "{a} == {b}");
        assert_eq!(case["compatible"], a.view().is_compatible_with(b.view()), "{a} with {b}");
        if let Some(supertype) = case.get("supertype") {
            assert_eq!(case["subtype"], a.view().is_subtype_of(b.view()), "{a} under {b}");
            assert_eq!(a.common_supertype(b.view()).ok(), answer(supertype), "{a} and {b}");
        }
    }
}

#[test]
fn specs_batch_and_expand_as_in_tensorflow() {
    for (_, case) in cases("batching", 70) {
        let ours = spec(&case["spec"]);
        assert_eq!(ours.batch(size(&case["rows"])).ok(), answer(&case["batch"]), "{ours}");
        if let Some(unbatched) = case.get("unbatch") {
            assert_eq!(ours.unbatch().ok(), answer(unbatched), "{ours}");
        }
        let mut parts = Vec::new();
        ours.view().for_each_part(&mut |part| parts.push(Kind::Tensor(part)));
        let expected = list(&case["parts"]).iter().map(|part| spec(part).view().kind());
        assert_eq!(parts, expected.collect::<Vec<_>>(), "{ours}");
    }
}

#[test]
fn structured_values_have_tensorflows_bytes() {
    for (_, case) in cases("structured_value", 70) {
        let (ours, theirs) = (spec(&case["spec"]), hex(text(&case["proto"])));
        assert_eq!(from_proto(&theirs).unwrap(), ours);
        // Protobuf leaves the order of a map's entries open.
        let (mut bytes, mut theirs) = (to_proto(ours.view()), theirs);
        if ["dict", "structured"].iter().any(|kind| case["spec"].to_string().contains(kind)) {
            bytes.sort_unstable();
            theirs.sort_unstable();
        }
        assert_eq!(bytes, theirs, "{ours}");
    }
}

#[test]
fn signatures_name_their_inputs_as_in_tensorflow() {
    for (_, case) in cases("signature", 10) {
        let arguments: Vec<_> = list(&case["arguments"]).iter().map(spec).collect();
        let inputs = input_names([("x", arguments[0].view()), ("x_1", arguments[1].view())]);
        let ours = inputs.into_iter().map(|(name, part)| {
            let tensor = format!("{}:0", placeholder_name(text(&case["key"]), &name));
            (name, json!([tensor, part.dtype().number()]))
        });
        assert_eq!(Json::Object(ours.collect()), case["inputs"]);
    }
}

#[test]
fn tensorflows_compressed_elements_hold_the_same_values() {
    for (_, case) in cases("compressed_element", 60) {
        let expected = element(&case);
        let read = uncompress(expected.spec(), &hex(text(&case["compressed"])));
        assert_eq!(read.unwrap(), expected);
        assert_eq!(uncompress(expected.spec(), &compress(&expected).unwrap()).unwrap(), expected);

        let again = Value::from_element(&expected).unwrap().flatten_as(expected.spec()).unwrap();
        assert_eq!(Value::from_element(&again), Value::from_element(&expected));
    }
}

#[test]
#[ignore = "needs TensorFlow: run tests/run"]
fn tensorflow_reads_what_we_encode() {
    let specs = cases("structured_value", 70).into_iter();
    let specs = specs.map(|(index, case)| (index, to_proto(spec(&case["spec"]).view())));
    let elements = cases("compressed_element", 60).into_iter();
    let elements = elements.map(|(index, case)| (index, compress(&element(&case)).unwrap()));

    let mut lines = String::new();
    for (index, bytes) in specs.chain(elements) {
        let digits: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        writeln!(lines, "{index} {digits}").unwrap();
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, lines).unwrap();
    assert_eq!(
        succeed(tensorflow("structure.py").arg("check").arg(file.path())).trim(),
        "read 130"
    );
}
