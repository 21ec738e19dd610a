//! Elements on the Cortex-M0.

use feedline::structure::{Element, ElementBuf, spec};
use feedline_tests::firmware::{self, M0};

use crate::from_proto;

#[test]
#[ignore = "needs QEMU: run tests/run"]
fn the_host_decodes_a_batch_that_the_m0_stacked() {
    let log = firmware::run("elements", M0);
    let after = |label| log.lines().find_map(|line| line.strip_prefix(label)).expect(&log);
    let bytes = |label| serde_json::from_str::<Vec<u8>>(after(label)).unwrap();

    let spec = from_proto(&bytes("spec ")).unwrap();
    assert_eq!(
        spec,
        spec!(dict { accel: i16[3, 3], beats: ragged(u16[3, ?], 1, i32), presses: sparse(u8[3, 8]) })
    );
    assert_eq!(after("size "), bytes("element ").len().to_string());

    let batch = ElementBuf::decode(spec, &bytes("element ")).unwrap();
    let field = |key| batch.field(key).unwrap().to_string();
    assert_eq!(field("accel"), "[[12, -7, 4096], [15, -9, 4090], [-3, 40, 4101]]");
    assert_eq!(field("beats"), "[[120, 910], [], [480]]");
    assert_eq!(field("presses"), "{[0, 2]: 1, [2, 0]: 2, [2, 7]: 1}");
}

/// The names of the symbols in the example `name`, one after another.
fn symbol_names(name: &str) -> String {
    const SYMBOL_TABLE: usize = 2;
    let elf = std::fs::read(firmware::build(name, M0)).unwrap();
    let word = |at: usize| u32::from_le_bytes(elf[at..at + 4].try_into().unwrap()) as usize;
    // In 32-bit ELF, word 8 locates the section headers. Each has ten words, of which 1 is
    // its type, 4 and 5 its offset and size, and 6 the section with its names.
    let section = |index: usize, field: usize| word(word(8 * 4) + (index * 10 + field) * 4);
    let names = section((0..).find(|&index| section(index, 1) == SYMBOL_TABLE).unwrap(), 6);
    String::from_utf8_lossy(&elf[section(names, 4)..][..section(names, 5)]).into_owned()
}

#[test]
#[ignore = "needs the Cortex-M targets: run tests/run"]
fn firmware_links_tensors_and_specs_only_if_it_uses_them() {
    let (with, without) = (symbol_names("elements"), symbol_names("probe-pipeline"));
    for module in ["tensor", "structure"] {
        assert!(with.contains(module) && !without.contains(module), "{module}");
    }
    assert!(!with.contains("rust_alloc"));
}
