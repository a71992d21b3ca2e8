//! Buffers that are filled once and then read at random, or used again and again.

use std::ops::{Deref, DerefMut, Range};
use std::sync::Mutex;
use std::{io, mem};

use bytemuck::Pod;
use memmap2::MmapMut;

use super::memory::{HUGE_PAGE, check_available, out_of_memory, zeroed};
use crate::Result;

/// The most bytes of mappings that are kept for reuse. It is the size of a large L3 cache, since
/// reuse pays mainly while they are still in it.
const SPARE_BYTES: usize = 32 << 20;

/// Mappings that are no longer in use, the oldest first. Nothing ever waits for this lock, so it
/// does no harm if a `fork` leaves it held.
static SPARE: Mutex<Vec<MmapMut>> = Mutex::new(Vec::new());

/// A list of fixed length. A long one lies on huge pages of its own.
///
/// An allocator's memory starts and ends on small pages, whose faults can cost twenty times as much
/// a byte, and safe code must fill it before it can hand out parts of it to threads.
pub struct Buffer<T>(Storage<T>);

enum Storage<T> {
    Heap(Vec<T>),
    Mapped { map: MmapMut, bytes: Range<usize> },
}

impl<T: Pod> Buffer<T> {
    /// Room for `len` values. It holds zeros, or whatever an earlier buffer left there.
    pub fn new(len: usize, what: &'static str) -> Result<Self> {
        let size = len.saturating_mul(size_of::<T>());
        if size < HUGE_PAGE {
            return zeroed(len, what).map(Self::from);
        }
        check_available::<T>(len, what)?;
        let map = mapping(size).map_err(|_| out_of_memory::<T>(len, what))?;
        let start = map.as_ptr().align_offset(HUGE_PAGE);
        Ok(Self(Storage::Mapped { map, bytes: start..start + size }))
    }
}

/// A mapping with room for `size` bytes from the start of a huge page on.
fn mapping(size: usize) -> io::Result<MmapMut> {
    // A last page that would be mostly empty is left to small pages. Untouched ones cost nothing.
    let huge_bytes = size.saturating_add(HUGE_PAGE / 2) / HUGE_PAGE * HUGE_PAGE;
    let len = huge_bytes.saturating_add(2 * HUGE_PAGE);
    if let Ok(mut spare) = SPARE.try_lock()
        && let Some(position) = spare.iter().rposition(|map| map.len() == len)
    {
        return Ok(spare.remove(position));
    }
    let map = MmapMut::map_anon(len)?;
    // If the advice is refused, small pages will do.
    #[cfg(target_os = "linux")]
    map.advise_range(memmap2::Advice::HugePage, map.as_ptr().align_offset(HUGE_PAGE), huge_bytes)
        .ok();
    Ok(map)
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        // Of the two pages that pad a mapping, at most half of one is ever touched.
        let held = |map: &MmapMut| map.len() - 3 * HUGE_PAGE / 2;
        if let Storage::Mapped { map, .. } = mem::replace(&mut self.0, Storage::Heap(Vec::new()))
            && held(&map) <= SPARE_BYTES
            && let Ok(mut spare) = SPARE.try_lock()
        {
            spare.push(map);
            while spare.iter().map(held).sum::<usize>() > SPARE_BYTES {
                spare.remove(0);
            }
        }
    }
}

impl<T> From<Vec<T>> for Buffer<T> {
    fn from(values: Vec<T>) -> Self {
        Self(Storage::Heap(values))
    }
}

impl<T> Default for Buffer<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        match &self.0 {
            Storage::Heap(values) => values,
            Storage::Mapped { map, bytes } => bytemuck::cast_slice(&map[bytes.clone()]),
        }
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.0 {
            Storage::Heap(values) => values,
            Storage::Mapped { map, bytes } => bytemuck::cast_slice_mut(&mut map[bytes.clone()]),
        }
    }
}

/// Reusable room for `f32`s. It starts on a cache line, so that no vector in it straddles two.
#[derive(Default)]
pub struct Scratch(Buffer<f32>);

impl Scratch {
    /// Room for `len` values. It holds whatever was left there.
    pub fn take(&mut self, len: usize, what: &'static str) -> Result<&mut [f32]> {
        const LINE_BYTES: usize = 64;
        let needed = len + LINE_BYTES / size_of::<f32>();
        if self.0.len() < needed {
            // The old buffer goes first, so that both never exist at once.
            self.0 = Buffer::default();
            self.0 = Buffer::new(needed, what)?;
        }
        let start = self.0.as_ptr().align_offset(LINE_BYTES);
        Ok(&mut self.0[start..][..len])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_buffer_of_any_size_keeps_what_is_written() {
        for len in [0, HUGE_PAGE - 1, HUGE_PAGE, 3 * HUGE_PAGE / 2 - 1, 3 * HUGE_PAGE / 2] {
            let mut buffer = Buffer::<u8>::new(len, "a test").unwrap();
            buffer.fill(7);
            assert_eq!(*buffer, vec![7; len]);
        }
        assert!(Buffer::<f64>::new(usize::MAX / 4, "a test").is_err());
    }
}
