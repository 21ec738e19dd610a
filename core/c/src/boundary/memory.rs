//! Checked conversions from the caller's pointers to references and slices.

use core::ffi::c_void;
use core::slice;

use bytemuck::Pod;

use crate::status::Status;

#[inline(always)]
pub fn check<T>(pointer: *const T) -> Result<(), Status> {
    if pointer.is_null() || !pointer.is_aligned() {
        return Err(refusal(pointer.addr()));
    }
    Ok(())
}

#[cold]
#[inline(never)]
fn refusal(address: usize) -> Status {
    if address == 0 { Status::Null } else { Status::Misaligned }
}

#[inline(always)]
pub unsafe fn borrow<T>(pointer: *const T) -> Result<&'static T, Status> {
    // SAFETY: it is aligned and not null, and the caller vouches for the rest.
    check(pointer).map(|()| unsafe { &*pointer })
}

#[inline(always)]
fn check_list<T>(first: *const T, len: usize) -> Result<(), Status> {
    check(first)?;
    if len > isize::MAX as usize / size_of::<T>() { Err(Status::Short) } else { Ok(()) }
}

/// Room for `len` numbers from `first`, set to zero.
#[inline(always)]
pub unsafe fn zeroed<T: Pod>(first: *mut T, len: usize) -> Result<&'static mut [T], Status> {
    check_list(first, len)?;
    // SAFETY: the caller lends these bytes, and zeros are a value of any `Pod`.
    unsafe {
        first.write_bytes(0, len);
        Ok(slice::from_raw_parts_mut(first, len))
    }
}

/// `len` values from `first`, which may be null if there are none.
#[inline(always)]
pub unsafe fn list<T>(first: *const T, len: usize) -> Result<&'static [T], Status> {
    if len == 0 {
        return Ok(&[]);
    }
    check_list(first, len)?;
    // SAFETY: it is aligned, not null and not too long, and the caller vouches for the rest.
    Ok(unsafe { slice::from_raw_parts(first, len) })
}

/// Stores a result where the caller asked for it.
pub unsafe fn give<T>(place: *mut T, value: T) -> Result<(), Status> {
    // SAFETY: it is aligned and not null, and the caller vouches for the rest.
    check(place).map(|()| unsafe { place.write(value) })
}

/// Storage that is lent to a feed for as long as it is used.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Region {
    /// Its first byte.
    pub start: *mut c_void,
    /// How many bytes it has.
    pub bytes: usize,
}

impl Region {
    /// All of it, as numbers that start as zeros.
    pub unsafe fn into_slots<T: Pod>(self) -> Result<&'static mut [T], Status> {
        // SAFETY: the caller lends these bytes.
        unsafe { zeroed(self.start.cast(), self.bytes / size_of::<T>()) }
    }

    /// Moves `value` to the front of it, and keeps what is left.
    #[inline(always)]
    pub unsafe fn place<T>(&mut self, value: T) -> Result<&'static mut T, Status> {
        let place = self.take(size_of::<T>(), align_of::<T>())?.cast::<T>();
        // SAFETY: the caller lends these bytes, and they are no longer part of the region.
        unsafe {
            place.write(value);
            Ok(&mut *place)
        }
    }

    /// Sets room for `len` values apart at the front of it, and writes nothing there.
    pub fn reserve<T>(&mut self, len: usize) -> Result<*mut T, Status> {
        Ok(self.take(size_of::<T>().saturating_mul(len), align_of::<T>())?.cast())
    }

    #[inline(never)]
    fn take(&mut self, bytes: usize, alignment: usize) -> Result<*mut c_void, Status> {
        check(self.start)?;
        let padding = self.start.addr().wrapping_neg() & (alignment - 1);
        self.bytes = self.bytes.checked_sub(bytes.saturating_add(padding)).ok_or(Status::Short)?;
        let taken = self.start.wrapping_byte_add(padding);
        self.start = taken.wrapping_byte_add(bytes);
        Ok(taken)
    }
}
