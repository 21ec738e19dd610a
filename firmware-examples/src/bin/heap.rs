//! The alloc layer on `embedded-alloc`: no buffer here has a size.

#![no_std]
#![no_main]

use cortex_m_rt::entry;
use defmt::{println, unwrap};
use embedded_alloc::LlffHeap;
use feedline_alloc::batch::Batcher;
use feedline_alloc::buffer::{Heap, List};
use feedline_alloc::capture::window_crc;
use feedline_alloc::feed::Feed;
use feedline_alloc::tensor::DenseBuilder;
use feedline_firmware::{exit, recorded, watch};

#[global_allocator]
static HEAP: LlffHeap = LlffHeap::empty();

#[entry]
fn main() -> ! {
    // SAFETY: this runs once, before anything is allocated.
    #[allow(unsafe_code)]
    unsafe {
        embedded_alloc::init!(HEAP, 8 * 1024);
    }

    let mut feed = unwrap!(Feed::new(&watch::RECIPE, Heap::new()));
    let shape = [watch::RECIPE.windowing().size(), watch::RECIPE.channels().len()];
    let windows = unwrap!(DenseBuilder::new(List::new(Heap::new()), shape));
    let mut batcher = unwrap!(Batcher::new(3, windows));

    for frame in (0..).map_while(recorded::frame) {
        if feed.push(frame) {
            unwrap!(batcher.push(feed.window().samples()));
        }
        if batcher.advance() {
            println!("batch crc={}", window_crc::<i8>(batcher.current().values()));
        }
    }
    println!("heap={}", HEAP.used());
    exit()
}
