//! Joined sensors: a ring for each, and the aligner that gives a feed whole frames of them.

#![allow(non_upper_case_globals, reason = "these are C's names")]

use core::ffi::c_void;
use core::ptr;

use feedline_core::align::Alignment;
use feedline_core::internal::Journal;
use feedline_core::internal::align::{Aligner, push_timed};
use feedline_core::queue::ring::{Consumer, Event, Producer, Ring};
use feedline_core::window::Reading;

use super::calls::{attempt, intake, recording};
use super::handle::Handle;
use super::memory::{Region, borrow, check, give, list, zeroed};
use crate::status::Status;

/// The code that joins sensors, for one type of reading, with a capture or without.
pub struct SensorKind {
    reading_len: usize,
    captures: bool,
    give_frame: unsafe fn(&mut Joiner) -> Result<bool, Status>,
}

impl SensorKind {
    const fn of<R: Reading, const CAPTURES: bool>() -> Self {
        let give_frame = Joiner::give_frame::<R, CAPTURES>;
        Self { reading_len: size_of::<R>(), captures: CAPTURES, give_frame }
    }
}

/// For sensors that give counts.
#[unsafe(no_mangle)]
pub static feedline_sensors_of_counts: SensorKind = SensorKind::of::<i16, false>();

/// The same, with a capture.
#[unsafe(no_mangle)]
pub static feedline_sensors_of_counts_capturing: SensorKind = SensorKind::of::<i16, true>();

/// For sensors that give floats.
#[unsafe(no_mangle)]
pub static feedline_sensors_of_floats: SensorKind = SensorKind::of::<f32, false>();

/// The same, with a capture.
#[unsafe(no_mangle)]
pub static feedline_sensors_of_floats_capturing: SensorKind = SensorKind::of::<f32, true>();

/// What `feedline_sensors_init` makes joined sensors of. Only `alignment` and the storage have to last.
#[repr(C)]
pub struct SensorSetup {
    /// The code that fits the feed.
    pub kind: *const SensorKind,
    /// The words of the lock's alignment.
    pub alignment: *const i32,
    /// The length of `alignment`.
    pub alignment_len: usize,
    /// The frames in each sensor's ring.
    pub ring_lens: *const usize,
    /// The bytes at the sensors' address, which hold their state and their rings.
    pub bytes: usize,
    /// For a kind that captures, room for the record that is in the making.
    pub journal: Region,
}

/// Joined sensors, at the start of their storage. Each interrupt uses its own inlet, and the main
/// loop the joiner, so none borrows another's part.
pub struct Sensors {
    /// Its own address, once it is ready.
    seal: usize,
    inlets: *mut Inlet,
    count: usize,
    joiner: *mut Joiner,
}

struct Inlet {
    ring: Producer<'static, i32>,
    /// The size of its frames, in units of 16 bits.
    halves: usize,
}

pub(super) struct Joiner {
    kind: &'static SensorKind,
    feed: *mut Handle,
    aligner: Aligner<&'static [i32], &'static mut [i32]>,
    rings: &'static mut [Consumer<'static, i32>],
    journal: Option<Journal<'static>>,
}

impl Joiner {
    /// Gives the feed's ring the next whole frame, and says whether there was one.
    unsafe fn give_frame<R: Reading, const CAPTURES: bool>(&mut self) -> Result<bool, Status> {
        // SAFETY: this is the main loop, and while sensors are pushed to, nothing else fills the ring.
        let mut recording = if CAPTURES { Some(unsafe { recording(self.feed) }?) } else { None };
        let mut journal = self.journal.as_mut().filter(|_| CAPTURES);
        let watch = |memory: &[i32], sensor, event: Event<&[i32]>| {
            if let (Some(journal), Some(recording)) = (&mut journal, &mut recording) {
                journal.add(recording.outlet(), memory, sensor, event);
            }
        };
        let Some(instant) = self.aligner.pull::<R>(self.rings, watch) else { return Ok(false) };
        journal.into_iter().for_each(Journal::count_frame);
        // SAFETY: as above, and the alignment's frames are the recipe's.
        unsafe {
            let intake = intake(self.feed)?;
            intake.lose(instant.lost);
            intake.push_block(self.aligner.read::<R>(instant).as_ptr().cast(), 1);
        }
        Ok(true)
    }

    /// Starts afresh under an `alignment` of the same sensors.
    pub fn load(&mut self, alignment: &Alignment<'static>) -> Result<(), Status> {
        self.aligner.load(alignment).map_err(|_| Status::Short)?;
        self.journal.iter_mut().for_each(|journal| journal.restart(alignment));
        Ok(())
    }

    pub fn alignment(&self) -> Alignment<'static> {
        self.aligner.alignment()
    }

    pub fn storage_len(&self) -> usize {
        self.aligner.capacity()
    }
}

unsafe fn open<'a>(sensors: *const Sensors) -> Result<&'a Sensors, Status> {
    check(sensors)?;
    // SAFETY: any sensors have room for `seal`, which matches only once the rest is initialised.
    unsafe { if (*sensors).seal == sensors.addr() { Ok(&*sensors) } else { Err(Status::NotReady) } }
}

pub(super) unsafe fn joiner<'a>(sensors: *const Sensors) -> Result<&'a mut Joiner, Status> {
    // SAFETY: `init` created this part, and the main loop's calls never overlap.
    unsafe { Ok(&mut *open(sensors)?.joiner) }
}

unsafe fn inlet<'a>(sensors: *const Sensors, sensor: usize) -> Result<&'a mut Inlet, Status> {
    // SAFETY: `init` created `count` inlets, and calls for one sensor never overlap.
    unsafe {
        let Sensors { inlets, count, .. } = *open(sensors)?;
        if sensor < count { Ok(&mut *inlets.add(sensor)) } else { Err(Status::Short) }
    }
}

unsafe fn init(
    sensors: *mut Sensors,
    feed: *mut Handle,
    setup: &SensorSetup,
) -> Result<(), Status> {
    // SAFETY: the caller lends the storage that `setup` names. Each list is filled before it is used.
    unsafe {
        Handle::open(feed)?;
        let kind = borrow(setup.kind)?;
        let alignment = Alignment::new(list(setup.alignment, setup.alignment_len)?);
        let alignment = alignment.ok_or(Status::Recipe)?;
        let mut room = Region { start: sensors.cast(), bytes: setup.bytes };
        room.reserve::<Sensors>(1)?;
        let count = alignment.sensor_count();
        let (inlets, rings) =
            (room.reserve::<Inlet>(count)?, room.reserve::<Consumer<'_, i32>>(count)?);
        for (at, (sensor, &frames)) in
            alignment.sensors().zip(list(setup.ring_lens, count)?).enumerate()
        {
            let halves = sensor.places.len() * kind.reading_len / size_of::<i16>();
            let len = feedline_core::align::ring_len::<i16>(halves, frames);
            let slots = zeroed(room.reserve(len)?, len)?;
            if slots.is_empty() {
                return Err(Status::Short);
            }
            let (tx, rx) = room.place(Ring::new(slots))?.split();
            inlets.add(at).write(Inlet { ring: tx, halves });
            rings.add(at).write(rx);
        }
        let journal = match kind.captures {
            true => Some(
                Journal::new(&alignment, setup.journal.into_slots()?).map_err(|_| Status::Short)?,
            ),
            false => None,
        };
        let joiner = room.reserve::<Joiner>(1)?;
        let aligner = Aligner::new(&alignment, room.into_slots()?).map_err(|_| Status::Short)?;
        let rings = &mut *ptr::slice_from_raw_parts_mut(rings, count);
        joiner.write(Joiner { kind, feed, aligner, rings, journal });
        sensors.write(Sensors { seal: sensors.addr(), inlets, count, joiner });
    }
    Ok(())
}

/// Starts `sensors`, empty, for a `feed` that has just been started. They must not move afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn feedline_sensors_init(
    sensors: *mut Sensors,
    feed: *mut Handle,
    setup: *const SensorSetup,
) -> Status {
    // SAFETY: the caller's contract.
    attempt(|| unsafe {
        check(sensors)?;
        (*sensors).seal = 0;
        init(sensors, feed, borrow(setup)?)
    })
}

/// In the interrupt of `sensor`: adds a frame, or counts it as lost if its ring is full.
///
/// `time` is by a clock that all sensors share, and may wrap. Give all frames of a packet that
/// packet's time. Different sensors' calls may interrupt each other.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn feedline_sensors_push(
    sensors: *mut Sensors,
    sensor: usize,
    frame: *const c_void,
    time: u32,
) -> Status {
    // SAFETY: the caller gives one frame of that sensor, and any bits are a count.
    attempt(|| unsafe {
        let inlet = inlet(sensors, sensor)?;
        let is_kept = push_timed::<i16>(&mut inlet.ring, list(frame.cast(), inlet.halves)?, time);
        is_kept.then_some(()).ok_or(Status::Full)
    })
}

/// In the interrupt of `sensor`: records that `count` of its frames are missing here.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn feedline_sensors_lose(
    sensors: *mut Sensors,
    sensor: usize,
    count: u32,
) -> Status {
    // SAFETY: the caller's contract.
    unsafe { inlet(sensors, sensor) }.map(|inlet| inlet.ring.lose(count)).into()
}

/// How many frames `sensor` has lost, wrapping: to a full ring, or as it has reported.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn feedline_sensors_lost(
    sensors: *const Sensors,
    sensor: usize,
    lost: *mut u32,
) -> Status {
    // SAFETY: the caller's contract.
    attempt(|| unsafe {
        give(lost, joiner(sensors)?.rings.get(sensor).ok_or(Status::Short)?.lost())
    })
}

/// As `feedline_advance`, with whole frames that are joined from the sensors' rings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn feedline_sensors_advance(sensors: *mut Sensors) -> bool {
    // SAFETY: the caller's contract.
    unsafe {
        let Ok(joiner) = joiner(sensors) else { return false };
        while !Handle::advance(joiner.feed) {
            if (joiner.kind.give_frame)(joiner) != Ok(true) {
                return false;
            }
        }
        true
    }
}

/// As `feedline_capture_flush`, for the sensors' own frames too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn feedline_sensors_flush(sensors: *mut Sensors) -> Status {
    // SAFETY: the caller's contract.
    attempt(|| unsafe {
        let joiner = joiner(sensors)?;
        let recording = recording(joiner.feed)?;
        recording.flush();
        joiner.journal.iter_mut().for_each(|journal| journal.flush(recording.outlet()));
        Ok(())
    })
}
