//! Run-time choice of the widest vector instructions.

/// Runs `work` compiled for this processor. The closure and all that it calls in its inner loops
/// must be `#[inline(always)]`. Lanes never mix, so the result is the same on every processor.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}
