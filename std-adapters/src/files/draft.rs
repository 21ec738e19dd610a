//! Files that appear whole or not at all.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use crate::{Error, Result};

/// A file being written under a hidden name. Dropping it leaves nothing behind.
#[derive(Debug)]
pub(crate) struct Draft {
    file: BufWriter<NamedTempFile>,
    path: PathBuf,
}

impl Draft {
    /// Begins the file that will become `path`.
    pub(crate) fn create(path: &Path) -> Result<Self> {
        let folder = path.parent().unwrap_or(Path::new(""));
        // `File::create_new` gives the permissions of an ordinary file; the default is private.
        let file = tempfile::Builder::new()
            .prefix(".feedline-")
            .make_in(folder, |path| std::fs::File::create_new(path))
            .map_err(Error::io(path))?;
        Ok(Self { file: BufWriter::with_capacity(1 << 16, file), path: path.to_owned() })
    }

    /// Puts every byte on the disk, still under the hidden name.
    pub(crate) fn finish(self) -> Result<Finished> {
        let Self { file, path } = self;
        let file = file.into_inner().map_err(|error| Error::io(&path)(error.into_error()))?;
        file.as_file().sync_all().map_err(Error::io(&path))?;
        Ok(Finished { hidden: file.into_temp_path(), path })
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// A whole file that is not visible yet, so that several can be published together.
#[derive(Debug)]
pub(crate) struct Finished {
    hidden: TempPath,
    path: PathBuf,
}

impl Finished {
    /// Gives the file its name, replacing any file that has it.
    pub(crate) fn publish(self) -> Result<()> {
        self.hidden.persist(&self.path).map_err(|error| Error::io(&self.path)(error.error))
    }
}

/// Writes `bytes` to `path` so that it holds the old contents or the new, never a part.
pub fn write_whole(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut draft = Draft::create(path.as_ref())?;
    draft.write_all(bytes.as_ref()).map_err(Error::io(path.as_ref()))?;
    draft.finish()?.publish()
}
