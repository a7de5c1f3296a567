//! Protobuf's wire format, without a schema.

use prost::encoding::decode_varint;

use crate::api::schema::FieldError;

/// One field's payload.
#[derive(Clone, Copy)]
pub(super) enum Payload<'a> {
    Varint(u64),
    Fixed64(u64),
    Fixed32(u32),
    Bytes(&'a [u8]),
}

/// A message's fields in the order of their numbers; repeats of one keep their order.
pub(super) struct Message<'a>(Vec<(u32, Payload<'a>)>);

/// Every occurrence of one field.
#[derive(Clone, Copy)]
pub(super) struct Occurrences<'m, 'a>(&'m [(u32, Payload<'a>)]);

fn cut_off() -> FieldError {
    FieldError::new("the message is cut off or malformed")
}

fn wrong_wire_type() -> FieldError {
    FieldError::new("the wire type does not fit the field")
}

pub(super) fn varint(bytes: &mut &[u8]) -> Result<u64, FieldError> {
    decode_varint(bytes).map_err(|_| cut_off())
}

fn fixed<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], FieldError> {
    let (value, rest) = bytes.split_first_chunk().ok_or_else(cut_off)?;
    *bytes = rest;
    Ok(*value)
}

impl<'a> Message<'a> {
    /// Several encodings of one message merge, as if they were one.
    pub(super) fn read(encodings: impl IntoIterator<Item = Payload<'a>>) -> Result<Self, FieldError> {
        let mut fields = Vec::new();
        for encoding in encodings {
            let bytes = &mut encoding.bytes()?;
            while !bytes.is_empty() {
                let tag = varint(bytes)?;
                let number =
                    u32::try_from(tag >> 3).ok().filter(|number| *number != 0).ok_or_else(cut_off)?;
                let payload = match tag & 7 {
                    0 => Payload::Varint(varint(bytes)?),
                    1 => Payload::Fixed64(u64::from_le_bytes(fixed(bytes)?)),
                    2 => {
                        let length = usize::try_from(varint(bytes)?).map_err(|_| cut_off())?;
                        Payload::Bytes(bytes.split_off(..length).ok_or_else(cut_off)?)
                    }
                    5 => Payload::Fixed32(u32::from_le_bytes(fixed(bytes)?)),
                    _ => return Err(cut_off()),
                };
                fields.push((number, payload));
            }
        }
        fields.sort_by_key(|(number, _)| *number);
        Ok(Self(fields))
    }

    pub(super) fn fields(&self) -> impl Iterator<Item = (u32, Occurrences<'_, 'a>)> {
        self.0.chunk_by(|a, b| a.0 == b.0).filter_map(|run| Some((run.first()?.0, Occurrences(run))))
    }

    pub(super) fn field(&self, number: u32) -> Occurrences<'_, 'a> {
        self.fields()
            .find(|(found, _)| *found == number)
            .map_or(Occurrences(&[]), |(_, occurrences)| occurrences)
    }
}

impl<'m, 'a> Occurrences<'m, 'a> {
    pub(super) fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn payloads(self) -> impl DoubleEndedIterator<Item = Payload<'a>> {
        self.0.iter().map(|(_, payload)| *payload)
    }

    /// Each occurrence by itself, as the items of a repeated field.
    pub(super) fn each(self) -> impl Iterator<Item = Occurrences<'m, 'a>> {
        self.0.chunks(1).map(Occurrences)
    }

    pub(super) fn message(self) -> Result<Message<'a>, FieldError> {
        Message::read(self.payloads())
    }

    /// Of a scalar, the last occurrence counts, and none means zero.
    pub(super) fn integer(self) -> Result<i64, FieldError> {
        match self.payloads().next_back() {
            None => Ok(0),
            Some(Payload::Varint(bits)) => Ok(bits.cast_signed()),
            Some(_) => Err(wrong_wire_type()),
        }
    }

    pub(super) fn bytes(self) -> Result<&'a [u8], FieldError> {
        self.payloads().next_back().map_or(Ok(&[]), Payload::bytes)
    }

    pub(super) fn text(self) -> Result<&'a str, FieldError> {
        str::from_utf8(self.bytes()?).map_err(|_| FieldError::new("the text is not UTF-8"))
    }
}

impl<'a> Payload<'a> {
    fn bytes(self) -> Result<&'a [u8], FieldError> {
        if let Self::Bytes(bytes) = self { Ok(bytes) } else { Err(wrong_wire_type()) }
    }

    pub(super) fn is_zero(self) -> bool {
        matches!(self, Self::Varint(0) | Self::Fixed64(0) | Self::Fixed32(0) | Self::Bytes([]))
    }
}
