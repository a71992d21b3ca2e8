//! Allocation that fails with an error, for every buffer whose size the caller controls.

use bytemuck::Zeroable;

use crate::{Error, Result};

/// `len` zeros. Pages that are never written cost nothing.
pub fn zeroed<T: Zeroable>(len: usize, what: &'static str) -> Result<Vec<T>> {
    check_available::<T>(len, what)?;
    let mut buffer = bytemuck::try_zeroed_vec(len).map_err(|()| refusal::<T>(len, what))?;
    prefer_huge_pages(&mut buffer);
    Ok(buffer)
}

/// An empty vector with room for `len` values.
pub fn reserved<T>(len: usize, what: &'static str) -> Result<Vec<T>> {
    check_available::<T>(len, what)?;
    let mut buffer = Vec::new();
    buffer.try_reserve_exact(len).map_err(|_| refusal::<T>(len, what))?;
    prefer_huge_pages(buffer.spare_capacity_mut());
    Ok(buffer)
}

/// `len` copies of `value`.
pub fn filled<T: Clone>(len: usize, value: T, what: &'static str) -> Result<Vec<T>> {
    let mut buffer = reserved(len, what)?;
    buffer.resize(len, value);
    Ok(buffer)
}

/// The values of an iterator.
pub fn collected<T>(
    values: impl ExactSizeIterator<Item = T>,
    what: &'static str,
) -> Result<Vec<T>> {
    let mut buffer = reserved(values.len(), what)?;
    buffer.extend(values);
    Ok(buffer)
}

/// Linux grants more than it has free, and kills the process that uses it, so large requests look.
fn check_available<T>(len: usize, what: &'static str) -> Result<()> {
    let kilobytes = len.saturating_mul(size_of::<T>()) / 1024;
    let available = || {
        let report = std::fs::read_to_string("/proc/meminfo").ok()?;
        let field =
            |name| report.split_once(name)?.1.split_whitespace().next()?.parse::<usize>().ok();
        Some(field("MemAvailable:")? + field("SwapFree:")?)
    };
    let is_too_much = kilobytes >= 1 << 18 && available().is_some_and(|free| kilobytes > free);
    if is_too_much { Err(refusal::<T>(len, what)) } else { Ok(()) }
}

fn refusal<T>(len: usize, what: &'static str) -> Error {
    Error::Memory { what, bytes: len as f64 * size_of::<T>() as f64 }
}

/// Asks for 2 MB pages under a large buffer, as NumPy does. Page faults and TLB misses are
/// otherwise a large part of building and searching a big graph.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn prefer_huge_pages<T>(buffer: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let (start, bytes) = (buffer.as_mut_ptr().cast::<u8>(), size_of_val(buffer));
    if bytes >= 2 * HUGE_PAGE {
        let skip = start.align_offset(HUGE_PAGE);
        let len = (bytes - skip) / HUGE_PAGE * HUGE_PAGE;
        // SAFETY: the range lies inside `buffer`, and this advice never changes its contents.
        unsafe { libc::madvise(start.add(skip).cast(), len, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn prefer_huge_pages<T>(_: &mut [T]) {}
