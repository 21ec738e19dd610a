//! Counts instructions with SysTick, which QEMU's `-icount` advances by a fixed step for each.
//! With the feature `cycles`, it counts the ticks themselves.

use cortex_m::peripheral::SYST;
use cortex_m::peripheral::syst::SystClkSource;

const TICK_MASK: u32 = 0x00ff_ffff;
const CALIBRATION_INSTRUCTIONS: u32 = 100_000;

pub struct Counter {
    calibration_ticks: u32,
}

impl Counter {
    pub fn new(mut timer: SYST) -> Self {
        timer.set_clock_source(SystClkSource::Core);
        timer.set_reload(TICK_MASK);
        timer.clear_current();
        timer.enable_counter();
        let ((), calibration_ticks) = ticks(|| spin(CALIBRATION_INSTRUCTIONS / 2));
        Self { calibration_ticks }
    }

    /// Runs `work`, which must take under ten million instructions, and counts them.
    pub fn count<T>(&self, work: impl FnOnce() -> T) -> (T, u32) {
        let (result, ticks) = ticks(work);
        if cfg!(feature = "cycles") {
            return (result, ticks);
        }
        let scaled = u64::from(ticks) * u64::from(CALIBRATION_INSTRUCTIONS);
        (result, (scaled / u64::from(self.calibration_ticks)) as u32)
    }
}

#[inline(never)]
fn ticks<T>(work: impl FnOnce() -> T) -> (T, u32) {
    let start = SYST::get_current();
    let result = core::hint::black_box(work());
    (result, start.wrapping_sub(SYST::get_current()) & TICK_MASK)
}

/// Two instructions a round, whatever the compiler does.
#[allow(unsafe_code)]
fn spin(rounds: u32) {
    // SAFETY: the loop touches one register and the flags.
    unsafe {
        core::arch::asm!("2: subs {0}, #1", "bne 2b", inout(reg) rounds => _, options(nostack))
    }
}
