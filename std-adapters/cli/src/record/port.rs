//! A serial port that nothing else reads. Two readers would each get a part of the bytes.

use std::io;
use std::path::Path;
use std::time::Duration;

use serial2::{IntoSettings, KeepSettings, SerialPort};

/// How long a silent port may keep Ctrl-C, or the end of `--seconds`, waiting.
const PATIENCE: Duration = Duration::from_millis(50);

pub struct Port(SerialPort);

impl Port {
    pub fn open(path: &Path, baud: u32) -> io::Result<Self> {
        // Its settings are left alone until it is ours.
        let opened = SerialPort::open(path, KeepSettings).and_then(Self::claim);
        let mut port = opened.map_err(|error| match error.kind() {
            io::ErrorKind::ResourceBusy | io::ErrorKind::WouldBlock => {
                io::Error::other("another program is reading this port, such as a serial monitor")
            }
            _ => error,
        })?;
        let mut settings = port.0.get_configuration()?;
        baud.apply_to_settings(&mut settings)?;
        port.0.set_configuration(&settings)?;
        port.0.set_read_timeout(PATIENCE)?;
        // Many USB boards send nothing without these lines. Some ports have none.
        _ = (port.0.set_dtr(true), port.0.set_rts(true));
        Ok(port)
    }

    /// Windows gives a port to one program only. On Unix, some programs heed a lock, and the rest
    /// are refused a terminal that is marked as exclusive.
    fn claim(port: SerialPort) -> io::Result<Self> {
        #[cfg(unix)]
        {
            rustix::fs::flock(&port, rustix::fs::FlockOperation::NonBlockingLockExclusive)?;
            rustix::termios::ioctl_tiocexcl(&port)?;
        }
        Ok(Self(port))
    }

    pub fn read(&self, bytes: &mut [u8]) -> io::Result<usize> {
        self.0.read(bytes)
    }
}

/// A pseudo-terminal would stay exclusive after it is closed.
#[cfg(unix)]
impl Drop for Port {
    fn drop(&mut self) {
        _ = rustix::termios::ioctl_tiocnxcl(&self.0);
    }
}
