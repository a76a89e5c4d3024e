//! The crate's only `unsafe` code: choosing SIMD instructions at run time, prefetching, and huge pages.
//!
//! A kernel is a plain loop, written so that the compiler vectorises it. [`Simd::run`] compiles the same loop
//! once for each instruction set, so all versions give the same results. On AArch64 the portable version
//! already uses NEON.

#![allow(unsafe_code)]

/// An instruction set that this processor is known to have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Simd(InstructionSet);

/// The SIMD instruction sets that kernels are compiled for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum InstructionSet {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Simd {
    /// The instruction sets that this processor supports, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        #[cfg(target_arch = "x86_64")]
        let extra = {
            use std::arch::is_x86_feature_detected as has;
            let avx2 = has!("avx2") && has!("fma") && has!("bmi1") && has!("bmi2") && has!("popcnt");
            let avx512 = avx2 && has!("avx512f") && has!("avx512bw") && has!("avx512vl") && has!("avx512dq");
            [avx2.then_some(InstructionSet::Avx2), avx512.then_some(InstructionSet::Avx512)]
        };
        #[cfg(not(target_arch = "x86_64"))]
        let extra = [None];
        std::iter::once(InstructionSet::Portable).chain(extra.into_iter().flatten()).map(Self)
    }

    pub fn best() -> Self {
        Self::available().last().unwrap_or(Self(InstructionSet::Portable))
    }

    /// Runs `kernel`, compiled for this instruction set. Only inlined code benefits, so mark the closure and
    /// everything that it calls `#[inline(always)]`.
    #[inline(always)]
    pub fn run<T>(self, kernel: impl FnOnce() -> T) -> T {
        match self.0 {
            InstructionSet::Portable => kernel(),
            // SAFETY: only `available` makes this value, after detecting every feature of the function.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2 => unsafe { with_avx2(kernel) },
            // SAFETY: only `available` makes this value, after detecting every feature of the function.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512 => unsafe { with_avx512(kernel) },
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma,bmi1,bmi2,popcnt")]
fn with_avx2<T>(kernel: impl FnOnce() -> T) -> T {
    kernel()
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma,bmi1,bmi2,popcnt,avx512f,avx512bw,avx512vl,avx512dq")]
fn with_avx512<T>(kernel: impl FnOnce() -> T) -> T {
    kernel()
}

/// The dot product of two short vectors, with wrapping addition.
#[inline(always)]
pub fn dot<const N: usize>(a: &[i16; N], b: &[i16; N]) -> i32 {
    // Hide the length. Otherwise the compiler unrolls the loop first, and then fails to vectorise it.
    let length = std::hint::black_box(N).min(N) / 32 * 32;
    let mut total = 0i32;
    for index in 0..length {
        total = total.wrapping_add(i32::from(a[index]) * i32::from(b[index]));
    }
    total
}

/// Starts loading `target` into the cache.
#[inline(always)]
pub fn prefetch<T>(target: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch neither reads nor writes.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(target).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = target;
}

/// Asks the kernel to back not yet initialised memory with huge pages. A transposition table is read at random,
/// so with small pages nearly every probe would also miss the TLB.
pub fn prefer_huge_pages<T>(memory: &mut [std::mem::MaybeUninit<T>]) {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let start = memory.as_mut_ptr().cast::<u8>();
        let skipped = start.align_offset(HUGE_PAGE);
        let length = size_of_val(memory).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if length > 0 {
            // SAFETY: the range lies within `memory`, and this advice changes none of its contents.
            unsafe { libc::madvise(start.add(skipped).cast(), length, libc::MADV_HUGEPAGE) };
        }
    }
    #[cfg(not(target_os = "linux"))]
    let _ = memory;
}
