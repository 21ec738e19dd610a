//! The loader beside tf.data and the `tfrecord` crate, on the same files.
//!
//! ```text
//! cargo bench --bench loader --features tfrecord [-- WORKLOAD… --alone --rewritten]
//! ```
//!
//! Each contender runs in a process of its own, so that its peak memory is its own. It reads four
//! files from the page cache with checksums on, shuffles with a buffer of 10,000 unless it says
//! "all", and makes batches of 256. The best of five epochs counts for each. `--alone` leaves the
//! peers out, and `--rewritten` has TensorFlow write the files. For a profiler,
//! `--write WORKLOAD FOLDER` makes the files and `--contend feedline WORKLOAD FOLDER` reads them.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use feedline::format::example::{Example, Feature};
use feedline::format::tfrecord::{Compression, Writer};
use feedline::loader::Loader;
use feedline_tests::{peak_mib, seeded, succeed, tensorflow};
use rand::{Rng, RngExt};

const FILES: usize = 4;
const SHUFFLE: usize = 10_000;
const BATCH: usize = 256;
const RUNS: usize = 5;

const OURS: [&str; 5] = [
    "feedline",
    "feedline, mapped",
    "feedline, all",
    "feedline, all, mapped",
    "feedline, one thread",
];

#[derive(Clone, Copy, PartialEq)]
enum Workload {
    /// 768 floats and a label.
    Dense,
    /// 13 floats, 26 ints, and 0 to 5 strings as sparse.
    Tabular,
    /// 16 to 511 token ids below 32,000 as ragged, and a label.
    Tokens,
}

impl Workload {
    const ALL: [(&str, Self); 3] =
        [("dense", Self::Dense), ("tabular", Self::Tabular), ("tokens", Self::Tokens)];

    fn records(self) -> usize {
        match self {
            Self::Dense => 100_000,
            Self::Tabular => 400_000,
            Self::Tokens => 200_000,
        }
    }

    fn features(self) -> Vec<String> {
        match self {
            Self::Dense => vec!["x:float32[768]".into(), "label:int64".into()],
            Self::Tokens => vec!["ids:int64:ragged".into(), "label:int64".into()],
            Self::Tabular => {
                let floats = (0..13).map(|n| format!("f{n}:float32"));
                let ints = (0..26).map(|n| format!("c{n}:int64"));
                floats.chain(ints).chain(["tags:string:sparse".into()]).collect()
            }
        }
    }

    fn write_record(self, names: &[&str], rng: &mut impl Rng, writer: &mut Writer) {
        let (floats, ints, strings, bound) = match self {
            Self::Dense => (768, 0, 0, 0),
            Self::Tabular => (13, 26, rng.random_range(0..=5), 1_000_000),
            Self::Tokens => (0, rng.random_range(16..=511), 0, 32_000),
        };
        let floats: Vec<f32> = (0..floats).map(|_| rng.random()).collect();
        // Categories come in all sizes, so the length of a varint cannot be predicted.
        let spread = if self == Self::Tabular { 16 } else { 1 };
        let ints: Vec<i64> =
            (0..ints).map(|_| rng.random_range(0..bound) >> rng.random_range(0..spread)).collect();
        let tags: Vec<_> =
            (0..strings).map(|_| format!("tag{}", rng.random_range(0..10_000))).collect();
        let tags: Vec<_> = tags.iter().map(String::as_bytes).collect();
        let label = [rng.random_range(0..10)];
        let values = match self {
            Self::Dense => vec![Feature::Floats(&floats), Feature::Ints(&label)],
            Self::Tokens => vec![Feature::Ints(&ints), Feature::Ints(&label)],
            Self::Tabular => {
                let scalars =
                    floats.chunks(1).map(Feature::Floats).chain(ints.chunks(1).map(Feature::Ints));
                scalars.chain([Feature::Bytes(&tags)]).collect()
            }
        };
        let features: Vec<_> = names.iter().copied().zip(values).collect();
        writer.write(&Example::new(&features)).unwrap();
    }

    fn write_files(self, folder: &Path) {
        let (features, mut rng) = (self.features(), seeded(1));
        let names: Vec<_> = features.iter().filter_map(|spec| spec.split(':').next()).collect();
        for path in files(folder) {
            let mut writer = Writer::create(path, Compression::None).unwrap();
            (0..self.records() / FILES)
                .for_each(|_| self.write_record(&names, &mut rng, &mut writer));
            writer.finish().unwrap();
        }
    }
}

fn files(folder: &Path) -> Vec<PathBuf> {
    (0..FILES).map(|file| folder.join(format!("{file}.tfrecord"))).collect()
}

/// One whole epoch, from opening the files, and making any index or map, to joining the threads.
/// Returns the rows seen.
fn feedline(contender: &str, workload: Workload, folder: &Path) -> usize {
    let loader = Loader::open_all(files(folder)).unwrap().features(workload.features()).unwrap();
    let loader =
        if contender.contains("all") { loader.shuffle_all() } else { loader.shuffle(SHUFFLE) };
    let threads = if contender.contains("one thread") { 1 } else { 2 };
    let batches =
        loader.mapped(contender.contains("mapped")).threads(threads).batch(BATCH).unwrap();
    batches.map(|batch| batch.unwrap().len()).sum()
}

/// The crate gives Examples and no more, so this adds the least that makes shuffled columns,
/// on a thread for each half of the files.
#[cfg(feature = "tfrecord")]
fn tfrecord_crate(folder: &Path) -> usize {
    use tfrecord::protobuf::feature::Kind;
    type Column = (Vec<f32>, Vec<i64>, Vec<Vec<u8>>, Vec<usize>);

    let half = |paths: &[PathBuf]| {
        let open = |path| tfrecord::ExampleIter::open(path, Default::default()).unwrap();
        let mut input = paths.iter().flat_map(open).map(Result::unwrap);
        let mut buffer: Vec<_> = input.by_ref().take(SHUFFLE / 2).collect();
        let (mut rng, mut rows) = (seeded(2), 0);
        let mut columns = std::collections::HashMap::<String, Column>::new();
        while !buffer.is_empty() {
            let example = buffer.swap_remove(rng.random_range(0..buffer.len()));
            buffer.extend(input.next());
            for (name, feature) in example.features.unwrap().feature {
                let (floats, ints, strings, ends) = columns.entry(name).or_default();
                match feature.kind.unwrap() {
                    Kind::FloatList(list) => floats.extend(list.value),
                    Kind::Int64List(list) => ints.extend(list.value),
                    Kind::BytesList(list) => strings.extend(list.value),
                }
                ends.push(floats.len() + ints.len() + strings.len());
            }
            rows += 1;
            if rows % BATCH == 0 {
                for (floats, ints, strings, ends) in std::hint::black_box(&mut columns).values_mut()
                {
                    _ = (floats.drain(..), ints.drain(..), strings.drain(..), ends.drain(..));
                }
            }
        }
        rows
    };
    let files = files(folder);
    std::thread::scope(|scope| {
        let other = scope.spawn(|| half(&files[FILES / 2..]));
        half(&files[..FILES / 2]) + other.join().unwrap()
    })
}

/// Runs one contender in this process, and prints its best time and its peak memory.
fn contend(contender: &str, workload: Workload, folder: &Path) {
    let epoch: &dyn Fn() -> usize = match contender {
        _ if OURS.contains(&contender) => &|| feedline(contender, workload, folder),
        #[cfg(feature = "tfrecord")]
        "tfrecord crate" => &|| tfrecord_crate(folder),
        _ => panic!("{contender} is not built in"),
    };
    let time = |_| {
        let start = Instant::now();
        assert_eq!(epoch(), workload.records());
        start.elapsed().as_secs_f64()
    };
    let seconds = (0..RUNS).map(time).fold(f64::INFINITY, f64::min);
    println!("{seconds} {}", peak_mib() * 1024.0);
}

struct Measured {
    seconds: f64,
    peak_mib: f64,
    note: String,
}

fn measure(contender: &str, name: &str, workload: Workload, folder: &Path) -> Measured {
    let output = if contender == "tf.data" {
        let counts = [workload.records(), RUNS].map(|count| count.to_string());
        succeed(tensorflow("loader_bench.py").arg(name).arg(folder).args(counts))
    } else {
        let this = env::current_exe().unwrap();
        succeed(Command::new(this).args(["--contend", contender, name]).arg(folder))
    };
    let mut words = output.trim().splitn(3, ' ');
    let mut number = || words.next().unwrap().parse::<f64>().unwrap();
    let (seconds, peak_mib) = (number(), number() / 1024.0);
    Measured { seconds, peak_mib, note: words.next().unwrap_or("").to_owned() }
}

fn main() {
    let args: Vec<String> = env::args().skip(1).filter(|arg| arg != "--bench").collect();
    let named = |name: &str| Workload::ALL.into_iter().find(|(known, _)| *known == name);
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--write", name, folder] => return named(name).unwrap().1.write_files(Path::new(folder)),
        ["--contend", who, name, folder] => {
            return contend(who, named(name).unwrap().1, Path::new(folder));
        }
        _ => {}
    }
    let mut contenders = OURS.to_vec();
    if !args.iter().any(|arg| arg == "--alone") {
        contenders.push("tf.data");
        match cfg!(feature = "tfrecord") {
            true => contenders.push("tfrecord crate"),
            false => println!("Add `--features tfrecord` to run that crate too."),
        }
    }
    let chosen: Vec<_> = args.iter().filter_map(|arg| named(arg)).collect();

    println!("{:8} {:21} {:>8} {:>11} {:>9}", "workload", "", "seconds", "× tf.data", "peak MiB");
    for &(name, workload) in if chosen.is_empty() { &Workload::ALL } else { &chosen[..] } {
        let folder = tempfile::tempdir().unwrap();
        workload.write_files(folder.path());
        if args.iter().any(|arg| arg == "--rewritten") {
            succeed(tensorflow("rewrite_records.py").args(files(folder.path())));
        }
        let measure = |contender| measure(contender, name, workload, folder.path());
        let results: Vec<_> = contenders.iter().map(|&name| (name, measure(name))).collect();
        let peer = results.iter().find(|(name, _)| *name == "tf.data").map(|(_, it)| it.seconds);
        for (contender, Measured { seconds, peak_mib, note }) in &results {
            let ratio = peer.map_or(String::new(), |peer| format!("{:.1}", peer / seconds));
            println!("{name:8} {contender:21} {seconds:8.3} {ratio:>11} {peak_mib:9.0}  {note}");
        }
    }
}
