//! The thread that compiles. The parser takes much stack for each level of an expression.

use std::cell::Cell;
use std::io;
use std::panic::resume_unwind;

/// Only the pages that are touched become memory.
const STACK_BYTES: usize = 128 << 20;

thread_local! {
    static HAS_STACK: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` with room for the parser: here, if this is such a thread already.
pub(super) fn with_stack<T: Send>(work: impl FnOnce() -> T + Send) -> io::Result<T> {
    if HAS_STACK.get() {
        return Ok(work());
    }
    std::thread::scope(|threads| {
        let builder = std::thread::Builder::new().name("cel-compile".into()).stack_size(STACK_BYTES);
        let thread = builder.spawn_scoped(threads, || {
            HAS_STACK.set(true);
            work()
        })?;
        Ok(thread.join().unwrap_or_else(|panic| resume_unwind(panic)))
    })
}

/// Lets the expressions that `work` compiles share one thread, which takes longer to start than most take to parse.
pub(crate) fn compile_together<T: Send>(mut work: impl FnMut() -> T + Send) -> T {
    // Without a thread, each expression reports that for itself.
    with_stack(&mut work).unwrap_or_else(|_| work())
}
