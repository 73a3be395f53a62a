//! The types that a file gives to its signals.

/// A signal with its type. It matters only where the requirements are their own model.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Declaration {
    /// The signal.
    pub name: String,
    /// Its values.
    pub ty: SignalType,
}

/// The values of a signal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SignalType {
    /// True or false.
    Boolean,
    /// Any whole number.
    Integer,
    /// The whole numbers from the first to the second.
    Range(i64, i64),
    /// Any real number. Floating-point types are taken for this.
    Real,
}

impl SignalType {
    /// Reads a range such as `0..10`, or a name that FRET or Simulink has for a type.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        if let Some((low, high)) = text.split_once("..") {
            let (low, high) = low.trim().parse().ok().zip(high.trim().parse().ok())?;
            return (low <= high).then_some(Self::Range(low, high));
        }
        Some(match &*text.trim().to_lowercase() {
            "boolean" | "bool" => Self::Boolean,
            "integer" | "int" => Self::Integer,
            "real" | "double" | "single" | "float" => Self::Real,
            "unsigned integer" | "uint64" => Self::Range(0, i64::MAX),
            "int64" => Self::Range(i64::MIN, i64::MAX),
            "int8" => Self::Range(i8::MIN.into(), i8::MAX.into()),
            "int16" => Self::Range(i16::MIN.into(), i16::MAX.into()),
            "int32" => Self::Range(i32::MIN.into(), i32::MAX.into()),
            "uint8" => Self::Range(0, u8::MAX.into()),
            "uint16" => Self::Range(0, u16::MAX.into()),
            "uint32" => Self::Range(0, u32::MAX.into()),
            _ => return None,
        })
    }
}
