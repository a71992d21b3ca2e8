//! Buffers that are filled once and then read at random, or used again and again.

use std::ops::{Deref, DerefMut, Range};

use bytemuck::Pod;
use memmap2::MmapMut;

use super::memory::{HUGE_PAGE, check_available, out_of_memory, zeroed};
use crate::Result;

/// A list of fixed length. A long one lies on huge pages of its own.
///
/// An allocator's memory starts and ends on small pages, whose faults can cost twenty times as much
/// a byte, and it must be zeroed again when it is reused.
pub struct Buffer<T>(Storage<T>);

enum Storage<T> {
    Heap(Vec<T>),
    Mapped { map: MmapMut, bytes: Range<usize> },
}

impl<T: Pod> Buffer<T> {
    /// `len` zeros.
    pub fn zeroed(len: usize, what: &'static str) -> Result<Self> {
        let size = len.saturating_mul(size_of::<T>());
        if size < HUGE_PAGE {
            return zeroed(len, what).map(Self::from);
        }
        check_available::<T>(len, what)?;
        // There is room to start on a huge page, and to end on one. Untouched pages cost nothing.
        let map = MmapMut::map_anon(size.saturating_add(2 * HUGE_PAGE))
            .map_err(|_| out_of_memory::<T>(len, what))?;
        let start = map.as_ptr().align_offset(HUGE_PAGE);
        // A last page that would be mostly empty is left small. The advice may well be refused.
        #[cfg(target_os = "linux")]
        map.advise_range(
            memmap2::Advice::HugePage,
            start,
            (size + HUGE_PAGE / 2) / HUGE_PAGE * HUGE_PAGE,
        )
        .ok();
        Ok(Self(Storage::Mapped { map, bytes: start..start + size }))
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
            self.0 = Buffer::zeroed(needed, what)?;
        }
        let start = self.0.as_ptr().align_offset(LINE_BYTES);
        Ok(&mut self.0[start..][..len])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_buffer_of_any_size_starts_as_zeros_and_keeps_what_is_written() {
        for len in [0, HUGE_PAGE - 1, HUGE_PAGE, 3 * HUGE_PAGE / 2 + 1] {
            let mut buffer = Buffer::<u8>::zeroed(len, "a test").unwrap();
            assert_eq!(*buffer, vec![0; len]);
            buffer.fill(7);
            assert_eq!(*buffer, vec![7; len]);
        }
        assert!(Buffer::<f64>::zeroed(usize::MAX / 4, "a test").is_err());
    }
}
