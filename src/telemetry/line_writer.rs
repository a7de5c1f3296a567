//! Writes a log's lines so that one which fails spoils no other.

use std::io::{self, Write};

pub(crate) struct LineWriter<W> {
    out: W,
    /// A full disk may take the start of a line. The next one must not continue it.
    torn: bool,
}

impl<W: Write> LineWriter<W> {
    pub(crate) fn new(out: W) -> Self {
        Self { out, torn: false }
    }

    /// `line` has no line break of its own.
    pub(crate) fn write(&mut self, line: &str) -> io::Result<()> {
        let text = format!("{}{line}\n", if self.torn { "\n" } else { "" });
        let mut rest = text.as_bytes();
        while !rest.is_empty() {
            let (taken, left) = match self.out.write(rest) {
                Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
                Ok(count) => rest.split_at(count.min(rest.len())),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return Err(error),
            };
            self.torn = !taken.ends_with(b"\n");
            rest = left;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Disk {
        content: Vec<u8>,
        size: usize,
    }

    impl Write for Disk {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.content.write(&bytes[..bytes.len().min(self.size - self.content.len())])
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    #[test]
    fn a_line_that_a_full_disk_tore_does_not_spoil_the_next() {
        let mut writer = LineWriter::new(Disk { content: Vec::new(), size: 6 });
        assert_eq!(["one", "two", "three"].map(|line| writer.write(line).is_ok()), [true, false, false]);
        writer.out.size = 100;
        writer.write("four").unwrap();
        assert_eq!(writer.out.content, b"one\ntw\nfour\n");
    }
}
