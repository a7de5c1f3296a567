//! Tests of the real binary over real sockets. They are one program, so that it is linked once.
#![cfg(test)]

mod replay;
mod support;
