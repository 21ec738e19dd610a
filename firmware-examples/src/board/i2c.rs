use embedded_hal::i2c::{ErrorKind, ErrorType, NoAcknowledgeSource, Operation};

use super::{IS_MPS2, Word};

/// Writing a line's bit here lets it rise; reading gives the lines' levels.
const RAISE: Word = Word(0x4002_a000);
const LOWER: Word = Word(0x4002_a004);
const SCL: u32 = 1;
const SDA: u32 = 2;

/// The MPS2's I2C port, whose two lines are driven by hand. QEMU needs no delays between edges.
pub struct I2c(());

impl I2c {
    /// Releases both lines.
    pub fn take() -> Self {
        defmt::assert!(IS_MPS2, "this example needs the Cortex-M4 board");
        RAISE.write(SCL | SDA);
        Self(())
    }
}

fn start() {
    RAISE.write(SDA);
    RAISE.write(SCL);
    LOWER.write(SDA);
    LOWER.write(SCL);
}

fn stop() {
    LOWER.write(SDA);
    RAISE.write(SCL);
    RAISE.write(SDA);
}

/// Clocks one bit out, and returns the line's level, which a device may have pulled low.
fn exchange(bit: bool) -> bool {
    if bit { RAISE } else { LOWER }.write(SDA);
    RAISE.write(SCL);
    let level = RAISE.read() & SDA != 0;
    LOWER.write(SCL);
    level
}

fn send(byte: u8) -> Result<(), ErrorKind> {
    for bit in (0..8).rev() {
        exchange(byte >> bit & 1 == 1);
    }
    if exchange(true) {
        Err(ErrorKind::NoAcknowledge(NoAcknowledgeSource::Unknown))
    } else {
        Ok(())
    }
}

fn receive(is_last: bool) -> u8 {
    let byte = (0..8).fold(0, |byte, _| byte << 1 | u8::from(exchange(true)));
    exchange(is_last);
    byte
}

impl ErrorType for I2c {
    type Error = ErrorKind;
}

impl embedded_hal::i2c::I2c for I2c {
    fn transaction(
        &mut self,
        address: u8,
        operations: &mut [Operation<'_>],
    ) -> Result<(), ErrorKind> {
        let is_read = |operation: &Operation<'_>| matches!(operation, Operation::Read(_));
        // Neighbouring operations in one direction are one transfer.
        let result =
            operations.chunk_by_mut(|a, b| is_read(a) == is_read(b)).try_for_each(|transfer| {
                start();
                send(address << 1 | u8::from(is_read(&transfer[0])))?;
                let last = transfer.len() - 1;
                transfer.iter_mut().enumerate().try_for_each(|(index, operation)| match operation {
                    Operation::Write(bytes) => bytes.iter().copied().try_for_each(send),
                    Operation::Read(bytes) => {
                        let len = bytes.len();
                        (0..len).for_each(|at| bytes[at] = receive(index == last && at + 1 == len));
                        Ok(())
                    }
                })
            });
        stop();
        result
    }
}
