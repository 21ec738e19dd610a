//! Agreement with real TensorFlow: its recorded answers, and its reading of our bytes.

use std::fs;

use feedline::format::tensor_proto::{
    DEFAULT_BUDGET, decode_many_sparse, encode_many_sparse, encode_sparse,
};
use feedline::tensor::{
    AnyValues, Bf16, Bytes, Content, DType, Dense, DenseBuf, F16, Shape, Sparse, SparseBuf, Values,
    dense,
};
use feedline_tests::{hex, root, succeed, tensorflow};
use serde_json::{Value, json};

use crate::cases::{Runner, check, list};
use crate::decoding::{decoded, encoded, strings};

fn recorded() -> String {
    fs::read_to_string(root("tests/recorded/tensors.jsonl")).unwrap()
}

fn in_hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The strings that `encode_sparse` or `encode_many_sparse` gives, in hex.
fn serialised(sparse: Sparse<'_, impl Values>, many: bool) -> Value {
    let encode = if many { encode_many_sparse } else { encode_sparse };
    let mut out = <Bytes as Content>::Store::default();
    encode(sparse, &mut out).unwrap().values().items().map(in_hex).collect()
}

#[test]
fn every_recorded_answer_is_ours() {
    let cases = recorded();
    assert!(cases.lines().count() >= 750);
    for line in cases.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let (operation, arguments) = (case[0].as_str().unwrap(), list(&case[1]));
        let bytes = |text: &Value| hex(text.as_str().unwrap());
        let ours = match operation {
            "recode" => {
                json!(decoded(&bytes(&arguments[0])).ok().map(|x| in_hex(&encoded(x.view()))))
            }
            "encode_sparse" => serialised(Runner::<i32, i64>::sparse(&arguments[0]), false),
            "encode_many_sparse" => serialised(Runner::<i32, i64>::sparse(&arguments[0]), true),
            "decode_many_sparse" => {
                let given = strings(&list(&arguments[0]).iter().map(bytes).collect::<Vec<_>>());
                let read: Result<SparseBuf, _> = SparseBuf::build(|out| {
                    decode_many_sparse(given.view().values(), DEFAULT_BUDGET, out)
                });
                let typed = |x: SparseBuf| SparseBuf::from(x.view().typed::<&[i32]>().unwrap());
                json!(read.ok().map(|x| Runner::sparse_answer(&typed(x))))
            }
            _ => {
                check(operation, arguments, &case[2]);
                continue;
            }
        };
        assert_eq!(ours, case[2], "{line}");
    }
}

#[test]
#[ignore = "needs TensorFlow: run tests/run"]
fn the_recorded_answers_are_still_tensorflows() {
    assert!(succeed(&mut tensorflow("record_tensors.py")) == recorded());
}

#[test]
#[ignore = "needs TensorFlow: run tests/run"]
fn tensorflow_decodes_what_we_encode() {
    let words = dense!["a", "", "é"];
    let halves = [0x3c00, 0xc100, 0x0001].map(F16::from_bits);
    let brains = [0x3f80, 0xc020, 0x0000].map(Bf16::from_bits);
    let samples: [(AnyValues, [&str; 3]); 14] = [
        ([true, false, true][..].erase(), ["true", "false", "true"]),
        ([i8::MIN, 0, 1][..].erase(), ["-128", "0", "1"]),
        ([i16::MIN, 0, 1][..].erase(), ["-32768", "0", "1"]),
        ([i32::MIN, 0, 1][..].erase(), ["-2147483648", "0", "1"]),
        ([i64::MIN, 0, 1][..].erase(), ["-9223372036854775808", "0", "1"]),
        ([u8::MAX, 0, 1][..].erase(), ["255", "0", "1"]),
        ([u16::MAX, 0, 1][..].erase(), ["65535", "0", "1"]),
        ([u32::MAX, 0, 1][..].erase(), ["4294967295", "0", "1"]),
        ([u64::MAX, 0, 1][..].erase(), ["18446744073709551615", "0", "1"]),
        (halves[..].erase(), ["1.0", "-2.5", "5.960464477539063e-08"]),
        (brains[..].erase(), ["1.0", "-2.5", "0.0"]),
        ([0.5, -0.0, f32::INFINITY][..].erase(), ["0.5", "-0.0", "Infinity"]),
        ([0.1, -0.0, f64::NAN][..].erase(), ["0.1", "-0.0", "NaN"]),
        (words.view().values().erase(), ["61", "", "c3a9"]),
    ];
    let (mut asked, mut expected) = (Vec::new(), Vec::new());
    for (values, text) in samples {
        let dtype = values.dtype();
        for (len, shape) in [(3, vec![3, 1]), (1, vec![]), (0, vec![2, 0])] {
            let shape = Shape::new(&shape).unwrap();
            let tensor = DenseBuf::from(Dense::new(values.slice(0..len).unwrap(), shape).unwrap());
            asked.push(json!(["dense", dtype.name(), [in_hex(&encoded(tensor.view()))]]));
            expected.push(json!([shape.dims(), text[..len]]));
        }
        let indices = [0, 1, 0, 1 << 40, 2, 0];
        let sparse = Sparse::new(&indices, values, [4, 1 << 41]).unwrap();
        for (kind, many) in [("sparse", false), ("many", true)] {
            asked.push(json!([kind, dtype.name(), serialised(sparse, many)]));
            expected.push(json!([sparse.shape().dims(), indices, text]));
        }
        assert_eq!(DType::from_name(dtype.name()), Some(dtype));
    }
    let printed = succeed(tensorflow("decode_tensors.py").arg(json!(asked).to_string()));
    let found: Vec<Value> =
        printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(found, expected);
}
