//! Order, skipping and reinvocation.
