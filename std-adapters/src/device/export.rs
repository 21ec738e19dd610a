use std::path::{Path, PathBuf};
use std::{fs, io};

use super::description::Description;
use super::joined::Joined;
use super::rust::Module;
use super::{ChannelFit, Model, c, fit, plan_file};
use crate::buffer::Heap;
use crate::feed::{Feed, Recipe};
use crate::files::Product;
use crate::recipe::Lock;
use crate::{Error, Finding, Place, Result};

/// The RAM for the ring, its producer and consumer, and the feed, excluding buffers. For 32 bits.
const STATE_BYTES: usize = 128;
const STEP_STATE_BYTES: usize = 24;
const EVENT_STATE_BYTES: usize = 72;

/// Firmware source generated from a lock and a model, with its memory use and range checks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Export {
    description: Description,
    module: String,
    /// The bytes of the ring's slots, at the size that the module suggests.
    pub ring_bytes: usize,
    /// The bytes of the window storage, at the size that the module suggests.
    pub storage_bytes: usize,
    /// The bytes of the signal steps' storage; 0 if there are none.
    pub step_bytes: usize,
    /// The bytes of joined sensors' rings and of their storage; 0 if there is no join.
    pub sensor_bytes: usize,
    /// The bytes of the ring's and the feed's own state.
    pub state_bytes: usize,
    /// How many values each channel had in training.
    pub train_values: u64,
    /// How each channel fits the sensor and the model.
    pub channels: Vec<ChannelFit>,
    /// The findings that are [allowed](Lock::allowing).
    pub warnings: Vec<Finding>,
}

impl Export {
    /// Fails if the model or the sensor does not fit the lock, so that the device would be wrong.
    pub fn new(lock: &Lock, model: &Model) -> Result<Self> {
        let (fits, warnings) = fit::check(lock, model)?;
        let description = Description::new(lock, model)?;
        let channels = description.channels();
        // What firmware would refuse at boot is refused here.
        let recipe = Recipe::<[f32], f32>::new(&channels, lock.windowing());
        Feed::new(&recipe, Heap::new()).map_err(Error::config)?;

        Ok(Self {
            module: Module::new(&description).to_string(),
            ring_bytes: description.ring_len() * description.frame_bytes(),
            storage_bytes: description.storage_len() * description.sample_bytes(),
            step_bytes: description.step_storage_len() * size_of::<i32>(),
            state_bytes: STATE_BYTES
                + lock.signal().map_or(0, |_| STEP_STATE_BYTES)
                + lock.events().map_or(0, |_| EVENT_STATE_BYTES),
            sensor_bytes: Joined::of(&description).map_or(0, Joined::bytes),
            train_values: lock.contents.train_rows,
            channels: fits,
            warnings,
            description,
        })
    }

    /// The module's source.
    pub fn module(&self) -> &str {
        &self.module
    }

    /// Writes the module to `path`. An up-to-date file is not touched, so nothing recompiles.
    ///
    /// A file that is not an exported module is never overwritten.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        Product::Module.write(path, &self.module)
    }

    /// Fails if the file at `path` is not this module. Line ends may differ.
    pub fn check(&self, path: impl AsRef<Path>) -> Result<()> {
        check_current(path.as_ref(), &self.module)
    }

    /// The bytes of the [plan](crate::update) that running firmware can load.
    pub fn plan(&self) -> Vec<u8> {
        plan_file::bytes(&self.description)
    }

    /// Writes that plan to `path`. A file that is not a plan is never overwritten.
    pub fn write_plan(&self, path: impl AsRef<Path>) -> Result<()> {
        Product::Plan.write(path, self.plan())
    }

    /// Fails if the file at `path` is not that plan.
    pub fn check_plan(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let is_current = fs::read(path).map_err(Error::io(path))? == self.plan();
        let stale = Error::config("the plan is stale").in_file(path);
        is_current.then_some(()).ok_or(stale.with_remedy("export again without `--check`"))
    }

    /// Writes `NAME.h` and `NAME.c` into `folder`, for the C library, and returns their paths.
    ///
    /// Everything in them starts with `name`. Files are replaced as by [`write`](Self::write).
    pub fn write_c(&self, folder: impl AsRef<Path>, name: &str) -> Result<[PathBuf; 2]> {
        let (folder, files) = (folder.as_ref(), self.c_files(folder.as_ref(), name)?);
        // Neither is written unless both can be.
        files.iter().try_for_each(|(path, _)| Product::Module.check_may_replace(path))?;
        fs::create_dir_all(folder).map_err(Error::io(folder))?;
        files.iter().try_for_each(|(path, text)| Product::Module.write(path, text))?;
        Ok(files.map(|(path, _)| path))
    }

    /// Fails unless `folder` has what [`write_c`](Self::write_c) would write. Returns the paths.
    pub fn check_c(&self, folder: impl AsRef<Path>, name: &str) -> Result<[PathBuf; 2]> {
        let files = self.c_files(folder.as_ref(), name)?;
        files.iter().try_for_each(|(path, text)| check_current(path, text))?;
        Ok(files.map(|(path, _)| path))
    }

    fn c_files(&self, folder: &Path, name: &str) -> Result<[(PathBuf, String); 2]> {
        let texts = c::Files::new(&self.description, name)?.texts();
        Ok(texts.map(|(name, text)| (folder.join(name), text)))
    }
}

fn check_current(path: &Path, text: &str) -> Result<()> {
    let stale =
        |cause| Error::config(cause).in_file(path).with_remedy("export again without `--check`");
    let found = read(path)?.ok_or_else(|| stale("the module is missing".into()))?;
    if found.lines().eq(text.lines()) {
        return Ok(());
    }
    let same =
        found.lines().zip(text.lines()).take_while(|(found, wanted)| found == wanted).count();
    let wanted = text.lines().nth(same).unwrap_or("nothing more").trim();
    Err(stale(format!("the module is stale: it should have `{wanted}`"))
        .at(Place::Line(same as u64 + 1)))
}

/// The text at `path`, if there is a file.
fn read(path: &Path) -> Result<Option<String>> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        bytes => Ok(Some(String::from_utf8_lossy(&bytes.map_err(Error::io(path))?).into_owned())),
    }
}
