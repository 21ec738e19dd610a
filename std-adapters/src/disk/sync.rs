//! Syncing, so that what was written survives a power cut.

use std::fs::File;
use std::io;
use std::path::Path;

use crate::{Error, Result};

/// `ENOTTY` and `ENOTSUP`, with which Apple's file systems refuse `F_FULLFSYNC`. The standard library
/// has no kind for them.
const APPLE_NOT_SUPPORTED: [Option<i32>; 2] = [Some(25), Some(45)];

/// Syncs `file`, if its file system can. A VM's shared folder, or an SMB share on macOS, may not.
pub(crate) fn sync_file(file: &File) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, Unsupported};
    let cannot = |error: &io::Error| {
        matches!(error.kind(), InvalidInput | Unsupported)
            || cfg!(target_vendor = "apple") && APPLE_NOT_SUPPORTED.contains(&error.raw_os_error())
    };
    file.sync_all().or_else(|error| if cannot(&error) { Ok(()) } else { Err(error) })
}

/// Syncs the renames in `folder` so far.
pub(crate) fn sync_folder(folder: &Path) -> Result<()> {
    if !cfg!(unix) {
        return Ok(());
    }
    File::open(folder).and_then(|folder| sync_file(&folder)).map_err(Error::io(folder))
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_cannot_be_synced_is_no_failure() {
        let device = File::open("/dev/null").unwrap();
        assert!(device.sync_all().is_err() && sync_file(&device).is_ok());
    }
}
