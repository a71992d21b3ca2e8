//! Allocation that fails with an error, for every buffer whose size the caller controls.

use bytemuck::Zeroable;

use crate::{Error, Result};

/// The bytes of a huge page.
pub(super) const HUGE_PAGE: usize = 2 << 20;

/// `len` zeros. Pages that are never written cost nothing.
pub fn zeroed<T: Zeroable>(len: usize, what: &'static str) -> Result<Vec<T>> {
    check_available::<T>(len, what)?;
    let mut buffer = bytemuck::try_zeroed_vec(len).map_err(|()| out_of_memory::<T>(len, what))?;
    prefer_huge_pages(&mut buffer);
    Ok(buffer)
}

/// An empty vector with room for `len` values.
pub fn reserved<T>(len: usize, what: &'static str) -> Result<Vec<T>> {
    check_available::<T>(len, what)?;
    let mut buffer = Vec::new();
    buffer.try_reserve_exact(len).map_err(|_| out_of_memory::<T>(len, what))?;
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

/// Refuses a large request that exceeds the free memory. Linux would grant it, and then kill the
/// process for using it.
pub(super) fn check_available<T>(len: usize, what: &'static str) -> Result<()> {
    /// Smaller requests are not checked, because checking reads several files.
    const CHECKED_BYTES: usize = 64 << 20;
    let bytes = len.saturating_mul(size_of::<T>());
    if bytes >= CHECKED_BYTES && bytes as u64 > available_bytes() {
        return Err(out_of_memory::<T>(len, what));
    }
    Ok(())
}

/// What the machine has free, or less if a control group (Docker, Slurm) limits this process.
#[cfg(target_os = "linux")]
fn available_bytes() -> u64 {
    use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

    let Ok(mut system) = System::new() else { return u64::MAX };
    system.refresh_memory();
    if system.total_memory() == 0 {
        return u64::MAX; // There is no /proc to ask.
    }
    let pid = Pid::from_u32(std::process::id());
    let only_itself = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, only_itself);
    // A group's cache of files gives way, so only its anonymous memory counts as used.
    let in_group = system.process(pid).and_then(|process| process.cgroup_limits());
    let in_group = in_group.map_or(u64::MAX, |group| group.total_memory.saturating_sub(group.rss));
    in_group.min(system.available_memory() + system.free_swap())
}

/// Other systems refuse what they cannot grant.
#[cfg(not(target_os = "linux"))]
fn available_bytes() -> u64 {
    u64::MAX
}

pub(super) fn out_of_memory<T>(len: usize, what: &'static str) -> Error {
    Error::Memory { what, bytes: len as f64 * size_of::<T>() as f64 }
}

/// Asks for 2 MB pages under a large buffer, as NumPy does. Page faults and TLB misses are
/// otherwise a large part of building and searching a big graph.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn prefer_huge_pages<T>(buffer: &mut [T]) {
    let (start, bytes) = (buffer.as_mut_ptr().cast::<u8>(), size_of_val(buffer));
    // However it is aligned, a buffer of this size contains a whole huge page.
    if bytes >= 2 * HUGE_PAGE {
        let skip = start.align_offset(HUGE_PAGE);
        let len = (bytes - skip) / HUGE_PAGE * HUGE_PAGE;
        // SAFETY: the range lies inside `buffer`, and this advice never changes its contents.
        unsafe { libc::madvise(start.add(skip).cast(), len, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn prefer_huge_pages<T>(_: &mut [T]) {}
