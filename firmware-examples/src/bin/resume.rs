//! Saves the feed to flash, resets, and goes on as if nothing had happened. Cortex-M0 only.

#![no_std]
#![no_main]

use cortex_m::peripheral::SCB;
use cortex_m_rt::entry;
use defmt::{println, unwrap};
use embedded_storage::nor_flash::NorFlash;
use feedline_core::capture::window_crc;
use feedline_core::feed::Feed;
use feedline_core::wire::{RestoreError, Snapshot};
use feedline_firmware::{board, exit, recorded, watch};

const FRAMES_BETWEEN_RESETS: usize = 1237;

/// The number of the next frame to play, then the feed's snapshot.
type Page = [u8; 1024];

fn save<F: NorFlash>(flash: &mut F, feed: &watch::Feed<'_>, next: usize) -> Result<(), F::Error> {
    let mut page: Page = [0xff; _];
    page[..4].copy_from_slice(&(next as u32).to_le_bytes());
    unwrap!(feed.save(&mut page[4..]));
    flash.erase(0, page.len() as u32)?;
    flash.write(0, &page)
}

/// Returns the number of the next frame. A save that was torn fails the snapshot's checksum.
fn restore<F: NorFlash>(flash: &mut F, feed: &mut watch::Feed<'_>) -> Result<usize, F::Error> {
    let mut page: Page = [0; _];
    flash.read(0, &mut page)?;
    match feed.restore(&page[4..]) {
        Ok(_) => return Ok(bytemuck::pod_read_unaligned::<u32>(&page[..4]) as usize),
        Err(RestoreError::NotASnapshot) => {}
        Err(error) => defmt::warn!("starting afresh: {}", error),
    }
    Ok(0)
}

#[entry]
fn main() -> ! {
    let (mut flash, mut storage) = (board::Flash::take(), [0; watch::STORAGE_LEN]);
    let mut feed = unwrap!(Feed::new(&watch::RECIPE, &mut storage));
    let first = unwrap!(restore(&mut flash, &mut feed).ok());
    println!("boot frame={}", first);

    let next = first + FRAMES_BETWEEN_RESETS;
    for index in first..next {
        let Some(frame) = recorded::frame(index) else { exit() };
        if feed.push(frame) {
            println!("window crc={}", window_crc(feed.window().samples()));
        }
    }
    unwrap!(save(&mut flash, &feed, next).ok());
    SCB::sys_reset()
}
