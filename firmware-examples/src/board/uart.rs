use core::convert::Infallible;

use super::{CLOCK_HZ, IS_MPS2, Word};

const DATA: Word = Word(0x4000_4000);
const STATE: Word = Word(0x4000_4004);
const CONTROL: Word = Word(0x4000_4008);
const BAUD_DIVIDER: Word = Word(0x4000_4010);
const TX_FULL: u32 = 1;
const TX_ENABLE: u32 = 1;

/// The sending half of the MPS2's first UART, which is QEMU's `-serial`.
pub struct Uart(());

impl Uart {
    /// Turns it on.
    pub fn new(baud: u32) -> Self {
        defmt::assert!(IS_MPS2, "this example needs the Cortex-M4 board");
        BAUD_DIVIDER.write(CLOCK_HZ / baud);
        CONTROL.write(TX_ENABLE);
        Self(())
    }
}

impl embedded_io::ErrorType for Uart {
    type Error = Infallible;
}

impl embedded_io::WriteReady for Uart {
    fn write_ready(&mut self) -> Result<bool, Infallible> {
        Ok(STATE.read() & TX_FULL == 0)
    }
}

impl embedded_io::Write for Uart {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, Infallible> {
        self.flush()?;
        Ok(bytes.first().map(|&byte| DATA.write(byte.into())).map_or(0, |()| 1))
    }

    fn flush(&mut self) -> Result<(), Infallible> {
        while STATE.read() & TX_FULL != 0 {}
        Ok(())
    }
}
