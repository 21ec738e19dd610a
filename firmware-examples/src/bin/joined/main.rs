//! Two sensors with clocks of their own, joined as the build joins their logs, and captured.

#![no_std]
#![no_main]

mod timing;

use core::cell::RefCell;
use core::convert::Infallible;

use cortex_m_rt::{entry, exception};
use critical_section::Mutex;
use defmt::{println, unwrap};
use feedline_core::align::Inlet;
use feedline_core::capture::{AlignedCapture, aligned_storage_len};
use feedline_core::feed::Feed;
use feedline_firmware::joined::{self, acc, gyro};
use feedline_firmware::{board, exit, recorded};

/// A sensor's end of its ring, and how many frames it has given.
type Sensor<F> = Mutex<RefCell<Option<(Inlet<'static, F>, u32)>>>;

static ACC: Sensor<acc::Frame> = Mutex::new(RefCell::new(None));
static GYRO: Sensor<gyro::Frame> = Mutex::new(RefCell::new(None));
static ELAPSED: Mutex<RefCell<u32>> = Mutex::new(RefCell::new(0));

fn elapsed() -> u32 {
    critical_section::with(|cs| *ELAPSED.borrow_ref(cs))
}

/// Keeps the time, serves the accelerometer, and raises the gyroscope's interrupt.
#[exception]
fn SysTick() {
    critical_section::with(|cs| {
        let now = ELAPSED.replace_with(cs, |now| timing::END.min(*now + 5_000));
        if let Some((inlet, given)) = &mut *ACC.borrow_ref_mut(cs)
            && timing::acc(*given) <= now
            && let Some([ax, ay, az, ..]) = recorded::counts(*given as usize)
        {
            inlet.push(acc::Frame { ax, ay, az }, timing::START.wrapping_add(timing::acc(*given)));
            *given += 1;
        }
    });
    cortex_m::peripheral::SCB::set_pendsv();
}

/// Empties the gyroscope's FIFO. All frames of a packet have the packet's time.
#[exception]
fn PendSV() {
    critical_section::with(|cs| {
        while let Some((inlet, given)) = &mut *GYRO.borrow_ref_mut(cs)
            && timing::gyro(*given) <= elapsed()
            && let Some([.., wx, wy, wz]) = recorded::counts(*given as usize)
        {
            inlet
                .push(gyro::Frame { wx, wy, wz }, timing::START.wrapping_add(timing::gyro(*given)));
            *given += 1;
        }
    });
}

/// Real firmware writes these bytes to a UART.
fn send(bytes: &[u8]) -> Result<(), Infallible> {
    println!("capture {=[u8]}", bytes);
    Ok(())
}

#[entry]
fn main() -> ! {
    static mut SENSORS: joined::SensorStorage = joined::SensorStorage::new();
    static mut STORAGE: joined::Storage = [0; _];
    static mut RECORDS: [u8; aligned_storage_len(&joined::RECIPE, &joined::ALIGNMENT)] = [0; _];

    let (inlets, sensors) = unwrap!(SENSORS.split());
    let feed = unwrap!(Feed::new(&joined::RECIPE, STORAGE));
    // Without a capture, the loop is `while sensors.advance(&mut feed)`.
    let mut capture = unwrap!(AlignedCapture::new(feed, sensors, RECORDS, 1_000_000));
    critical_section::with(|cs| {
        ACC.replace(cs, Some((inlets.acc, 0)));
        GYRO.replace(cs, Some((inlets.gyro, 0)));
    });
    board::start_ticks(unwrap!(cortex_m::Peripherals::take()).SYST, 200);

    loop {
        cortex_m::asm::wfi();
        let now = elapsed();
        while capture.advance(now) {
            println!("window {=[u8]}", bytemuck::cast_slice(capture.window().samples()));
        }
        let Ok(()) = capture.send_with(64, send);
        if now == timing::END {
            break;
        }
    }
    capture.flush();
    let Ok(()) = capture.send_with(usize::MAX, send);
    println!("lost={} dropped={}", capture.sensors().lost(), capture.dropped());
    exit()
}
