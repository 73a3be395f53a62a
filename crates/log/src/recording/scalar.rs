//! Numbers as binary formats store them.

use super::builder::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scalar {
    Bool,
    /// With their sizes in bytes.
    Signed(usize),
    Unsigned(usize),
    Single,
    Double,
}

impl Scalar {
    /// By its name in ULog or in ROS.
    pub(super) fn named(name: &str) -> Option<Self> {
        Some(match name.trim_end_matches("_t") {
            "bool" => Self::Bool,
            "int8" => Self::Signed(1),
            "int16" => Self::Signed(2),
            "int32" => Self::Signed(4),
            "int64" => Self::Signed(8),
            "uint8" | "byte" | "char" => Self::Unsigned(1),
            "uint16" => Self::Unsigned(2),
            "uint32" => Self::Unsigned(4),
            "uint64" => Self::Unsigned(8),
            "float" | "float32" => Self::Single,
            "double" | "float64" => Self::Double,
            _ => return None,
        })
    }

    pub(super) fn size(self) -> usize {
        match self {
            Self::Bool => 1,
            Self::Signed(size) | Self::Unsigned(size) => size,
            Self::Single => 4,
            Self::Double => 8,
        }
    }

    /// The value whose bytes are the low ones of `bits`.
    #[inline]
    pub(super) fn value(self, bits: u64) -> Value<'static> {
        match self {
            Self::Bool => Value::Truth(bits != 0),
            Self::Signed(size) => Value::Signed(sign_extended(bits, 8 * size as u32)),
            Self::Unsigned(_) => Value::Unsigned(bits),
            Self::Single => Value::Real(as_printed(f32::from_bits(bits as u32))),
            Self::Double => Value::Real(f64::from_bits(bits)),
        }
    }
}

#[inline]
pub(super) fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

#[inline]
pub(super) fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

/// `width` is from 1 to 64.
pub(super) fn sign_extended(bits: u64, width: u32) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}

/// The number that a single prints as. Widened bit for bit, the single 0.1 would be above the 0.1 of a requirement.
pub(crate) fn as_printed(single: f32) -> f64 {
    format!("{single:e}").parse().unwrap_or(single.into())
}
