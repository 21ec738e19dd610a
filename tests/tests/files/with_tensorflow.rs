//! Real TensorFlow reads what we write, and we read what it writes.

use std::fs;
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use feedline::checkpoint::{self, Checkpoint};
use feedline::format::example::Feature::{Bytes, Floats, Ints};
use feedline::format::example::SequenceExample;
use feedline::format::tfrecord::Compression;
use feedline::loader::{Batch, Loader};
use feedline::structure::Element;
use feedline::tensor::{DType, Dense, Strings, dense};
use feedline_tests::{cli, root, seeded, succeed, tensorflow};
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};

use crate::support::{encode, write};

/// The same as `CONTEXT` and `LISTS` in `files.py`.
const FEATURES: [&str; 10] = [
    "x:float32[2,3]",
    "weight:float32:default=1.5",
    "padded:int64[?]:pad=-1",
    "ids:int64:ragged",
    "tags:string:sparse",
    "scattered:float32[50]:sparse:index=at",
    "nested:int64:ragged:row_lengths=lengths",
    "frames:float32[?,2]:steps",
    "words:string:ragged:steps",
    "marks:int64:sparse:steps",
];

fn random_record(rng: &mut impl Rng) -> Vec<u8> {
    let floats: Vec<f32> = (0..8).map(|_| rng.random_range(-9.0..9.0)).collect();
    let ints: Vec<i64> = (0..200).map(|_| rng.random::<i64>() >> rng.random_range(0..64)).collect();
    let ids: Vec<i64> =
        (0..rng.random_range(0..200)).map(|_| rng.random_range(0..32_000)).collect();
    let words: [&[u8]; 4] = [b"a", b"", b"\xff\0b", b"a longer one"];
    let mut places: Vec<i64> = (0..50).collect();
    places.shuffle(rng);
    let [a, b, c] = [(); 3].map(|()| rng.random_range(0..5));
    let lengths = [a as i64, 0, b as i64];

    let context = [
        ("x", Floats(&floats[..6])),
        ("padded", Ints(&ints[..40 * a])),
        ("ids", Ints(&ids)),
        ("tags", Bytes(&words[b..])),
        ("at", Ints(&places[..c])),
        ("scattered", Floats(&floats[..c])),
        ("nested", Ints(&ints[..a + b])),
        ("lengths", Ints(&lengths)),
        ("weight", Floats(&floats[7..])),
    ];
    let frames: Vec<_> = floats.chunks(2).take(c).map(Floats).collect();
    let (said, marks) =
        ([Bytes(&words[..a]), Bytes(&words[c..])], [Ints(&ints[..b]), Ints(&ints[..c])]);
    let lists = [("frames", &frames[..]), ("words", &said[..b % 3]), ("marks", &marks[..a % 3])];
    encode(&SequenceExample::new(&context[..8 + a % 2], &lists))
}

fn whole_batch(path: &Path) -> Batch {
    let loader = Loader::open(path).unwrap().features(FEATURES).unwrap();
    loader.batch(1000).unwrap().next().unwrap().unwrap()
}

fn write_checkpoints(ours: &Path) {
    let text = [&[b'a'; 300][..], b"\0\xff"].concat();
    let first = [
        ("weights", Dense::new(&[1.5f32, 2.0, 3.0, -4.0], [2, 2]).unwrap().erase()),
        ("flags", Dense::vector(&[true, false]).erase()),
        ("step", Dense::scalar(&-7i64).erase()),
        ("nothing", Dense::vector(&[0u8; 0]).erase()),
        ("wörds", Dense::vector(Strings::new(&text, &[0, 0, 300, 302]).unwrap()).erase()),
    ];
    // Enough for the index to have more than one block.
    let many: Vec<_> = (0..5000).map(|n: i32| (format!("many/{n}"), n)).collect();
    let many: Vec<_> = many.iter().map(|(name, n)| (&**name, Dense::scalar(n).erase())).collect();
    // The second save has a third shard, which is empty.
    (0..2).for_each(|_| checkpoint::save(ours.join("model"), &[&first, &many]).unwrap());

    let mut batches =
        Loader::open(ours.join("records.none")).unwrap().shuffle(10).batch(4).unwrap();
    batches.next().unwrap().unwrap();
    batches.save(ours.join("loader")).unwrap();
}

fn check_checkpoints(theirs: &Path) {
    let grid: Vec<i32> = (0..600).collect();
    let grid = Dense::new(&grid[..], [3, 200]).unwrap().erase();
    let merged = Checkpoint::open(theirs.join("merged")).unwrap();
    assert_eq!((merged.shards(), merged.tensors().count()), (3, 9005));
    assert_eq!(merged.read("grid").unwrap().view(), grid);
    assert_eq!(
        merged.read("words").unwrap().view(),
        dense![["", &*"a".repeat(300)], ["é", "z"]].view().erase()
    );
    assert_eq!(merged.read("split words").unwrap().view(), dense!["a", "bb", "c"].view().erase());
    let half = merged.read("half").unwrap();
    assert_eq!(
        (half.view().dtype(), half.view().values().bytes()),
        (DType::F16, &[0, 0x3c, 0, 0xc0][..])
    );
    assert!(merged.read("complex").is_err() && merged.tensors().next().unwrap().dtype.is_none());
    for n in 0..9000i64 {
        assert_eq!(merged.read(&format!("many/{n:0100}")).unwrap().view(), Dense::scalar(&n));
    }

    let object = Checkpoint::open(theirs.join("object")).unwrap();
    assert!(object.shards() > 2);
    assert_eq!(object.read("grid/.ATTRIBUTES/VARIABLE_VALUE").unwrap().view(), grid);
    object.verify().unwrap();
}

#[test]
#[ignore = "needs TensorFlow: run tests/run"]
fn records_examples_and_checkpoints_pass_both_ways() {
    let dir = tempfile::tempdir().unwrap();
    let (ours, theirs) = (dir.path().join("ours"), dir.path().join("theirs"));
    fs::create_dir(&ours).unwrap();
    let mut rng = seeded(6);
    let records: Vec<_> = (0..300).map(|_| random_record(&mut rng)).collect();
    let compressions = [Compression::None, Compression::Gzip, Compression::Zlib];
    for compression in compressions {
        write(&ours.join(format!("records.{compression}")), compression, &records);
    }
    let batch = whole_batch(&ours.join("records.none"));
    batch.save_npz(ours.join("batch.npz")).unwrap();
    write_checkpoints(&ours);

    succeed(tensorflow("files.py").arg(dir.path()));

    for compression in compressions {
        let again = whole_batch(&theirs.join(format!("records.{compression}")));
        assert!(again.components().eq(batch.components()), "{compression}");
    }
    check_checkpoints(&theirs);
}

/// A worker whose peer has failed would wait for ever.
struct Worker(Child);

impl Drop for Worker {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
#[ignore = "needs TensorFlow: run tests/run"]
fn two_tensorflow_workers_shard_a_build_by_file_as_we_do() {
    let dir = tempfile::tempdir().unwrap();
    let out = dir.path().join("out");
    let recipe = root("firmware-examples/watch/watch.toml");
    succeed(cli().arg("build").arg(recipe).args(["--shards", "4", "-o"]).arg(&out));

    let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let ports = listeners.map(|listener| listener.local_addr().unwrap().port().to_string());
    let printed = |index: usize| dir.path().join(format!("worker {index}"));
    let mut workers = [0, 1].map(|index| {
        let mut command = tensorflow("worker.py");
        command.arg(&out).arg(index.to_string()).args(&ports).stdin(Stdio::null());
        Worker(command.stdout(fs::File::create(printed(index)).unwrap()).spawn().unwrap())
    });
    let deadline = Instant::now() + Duration::from_secs(180);
    while workers.iter_mut().any(|worker| worker.0.try_wait().unwrap().is_none()) {
        assert!(Instant::now() < deadline, "the workers did not finish");
        std::thread::sleep(Duration::from_millis(100));
    }

    for index in 0..2 {
        let theirs: Vec<f32> = serde_json::from_slice(&fs::read(printed(index)).unwrap()).unwrap();
        let loader = Loader::open(out.join("train-*.tfrecord")).unwrap().shard(index, 2);
        let batch = loader.batch(usize::MAX).unwrap().next().unwrap().unwrap();
        let x = batch.dense::<f32>("x").unwrap();
        assert_eq!(x.shape().dims()[1..], [100, 6], "the shape comes from the lock");
        assert_eq!(theirs, x.values().iter().step_by(600).copied().collect::<Vec<_>>());
    }
}
