//! Checks the pages of an Ogg file. Symphonia passes over one that is damaged or missing, and joins
//! what lies around it.

use std::collections::HashMap;
use std::io::{self, Read};

use symphonia::core::checksum::Crc32;
use symphonia::core::io::Monitor;

use crate::{Error, ErrorKind, Result};

const HEADER_LEN: usize = 27;
const STREAM: usize = 14;
const PLACE_IN_STREAM: usize = 18;
const CHECKSUM: std::ops::Range<usize> = 22..26;

/// The flags of a stream's first and last page, in byte 5.
const FIRST_PAGE: u8 = 2;
const LAST_PAGE: u8 = 4;

/// Fails if a page is damaged or missing. Says whether the file goes on to its stream's last page.
pub(super) fn are_whole(mut input: impl Read) -> Result<bool> {
    let (mut is_whole, mut next_places) = (false, HashMap::new());
    for number in 0.. {
        let mut page = Vec::new();
        let mut read = |len: usize, page: &mut Vec<u8>| -> io::Result<bool> {
            Ok(input.by_ref().take(len as u64).read_to_end(page)? == len)
        };
        // A tag may follow the last page.
        if !read(HEADER_LEN, &mut page)? || is_whole && !page.starts_with(b"OggS") {
            break;
        }
        // The header ends with a count of segments. Their lengths follow, and then their bytes.
        let has_body = read(page[HEADER_LEN - 1].into(), &mut page)?
            && read(page[HEADER_LEN..].iter().map(|&len| usize::from(len)).sum(), &mut page)?;
        if !has_body {
            return Ok(false);
        }
        let stated: Vec<_> = page.splice(CHECKSUM, [0; 4]).collect();
        let mut checksum = Crc32::new(0);
        checksum.process_buf_bytes(&page);
        if stated != checksum.crc().to_le_bytes() {
            return Err(corrupt(format!("its page {number} is damaged")));
        }
        let [stream, place] = [STREAM, PLACE_IN_STREAM]
            .map(|at| u32::from_le_bytes([page[at], page[at + 1], page[at + 2], page[at + 3]]));
        let expected = next_places.insert(stream, place.wrapping_add(1));
        if page[5] & FIRST_PAGE == 0 && expected != Some(place) {
            return Err(corrupt(format!(
                "its page {number} does not follow on from the one before"
            )));
        }
        is_whole = page[5] & LAST_PAGE != 0;
    }
    Ok(is_whole)
}

fn corrupt(cause: String) -> Error {
    Error::new(ErrorKind::Corrupt, cause).with_remedy("restore the file, or leave it out")
}
