//! The logs of the `joined` firmware's two sensors, and their build.

#[path = "../../firmware-examples/src/bin/joined/timing.rs"]
mod timing;

use std::fmt::Write;
use std::fs;

use feedline::build::LockedLogs;
use feedline::device::{Inputs, Model};
use feedline::recipe::Lock;
use feedline::window::Quantizer;

use crate::project::Project;
use crate::{root, watch};

/// A frame of one sensor.
#[derive(Clone, Copy, Debug)]
pub struct Arrival {
    /// 0 for the accelerometer, and 1 for the gyroscope.
    pub sensor: usize,
    /// Microseconds, which do not wrap here.
    pub time: u64,
    /// Its three readings.
    pub counts: [i16; 3],
}

/// All that the two sensors give, in order of time.
pub fn arrivals() -> Vec<Arrival> {
    let mut all = Vec::new();
    for (frame, counts) in (0..).zip(watch::held_out()) {
        for (sensor, elapsed) in [timing::acc(frame), timing::gyro(frame)].into_iter().enumerate() {
            let time = u64::from(timing::START) + u64::from(elapsed);
            let counts = counts.as_chunks().0[sensor];
            all.extend((elapsed <= timing::END).then_some(Arrival { sensor, time, counts }));
        }
    }
    all.sort_by_key(|arrival| arrival.time);
    all
}

/// The firmware's recipe.
pub fn recipe() -> String {
    fs::read_to_string(root("firmware-examples/joined/joined.toml")).expect("a committed file")
}

/// A folder with the logs of `arrivals`, and the lock of building `recipe` into `out` there.
pub fn project(arrivals: &[Arrival], recipe: &str) -> (Project, Lock) {
    let mut logs = ["us,ax,ay,az\n".to_owned(), "us,wx,wy,wz\n".to_owned()];
    for &Arrival { sensor, time, counts } in arrivals {
        let [x, y, z] = counts.map(|count| f64::from(count) / [4096.0, 938.7][sensor]);
        writeln!(logs[sensor], "{time},{x},{y},{z}").expect("a string");
    }
    let project = Project::with(["acc.csv", "gyro.csv"].into_iter().zip(logs));
    let lock = project.build(recipe).expect("the recipe builds").lock;
    (project, lock)
}

/// A build of three sensors of floats, whose names are no identifiers. Of 200 instants 10 ms apart,
/// they have every one, every second and every fifth, and read a quarter of its square modulo 17.
pub fn oddly_named() -> (Project, Lock) {
    let log = |step| {
        let row = |row: u32| format!("{},{}\n", 10 * row, f64::from(row * row % 17) / 4.0);
        "ms,v\n".to_owned() + &String::from_iter((0..200).step_by(step).map(row))
    };
    let project = Project::with([("x.csv", log(1)), ("y.csv", log(2)), ("z.csv", log(5))]);
    let recipe = "
        window = { size = 10, hop = 10 }
        [input]
        name = 'block'
        files = ['x.csv']
        channels = ['z', 'v', 'y']
        rate_hz = 50
        time = 'ms'
        time_unit = 'ms'
        join = [
            { name = 'type', files = ['y.csv'], channels = { y = 'v' } },
            { name = 'Gyro */ #1', files = ['z.csv'], channels = { z = 'v' } },
        ]";
    let lock = project.build(recipe).expect("the recipe builds").lock;
    (project, lock)
}

/// A model for the windows of `lock`.
pub fn model(lock: &Lock) -> Model {
    Model::new(lock.window_shape(), Some(Quantizer::new(0.05, 3)))
}

/// The windows that `device_input` gives for the train split of a `lock` that was built in `project`.
pub fn device_input(project: &Project, lock: &Lock, model: &Model) -> Vec<Vec<i8>> {
    let logs = LockedLogs::open(lock, project.path(""), drop).expect("the logs");
    let Ok(Inputs::Int8(samples)) = logs.device_input("train", model, drop) else {
        panic!("no int8")
    };
    samples.chunks(lock.window_shape().iter().product()).map(<[_]>::to_vec).collect()
}
