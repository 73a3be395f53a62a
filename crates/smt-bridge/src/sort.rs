use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::SortError;
use crate::term::symbol::{Escaped, builtin_identifier};

const MAX_WIDTH: u32 = 1 << 16;
const MAX_SORT_SIZE: usize = 256;

/// The sort of a term. It displays as SMT-LIB.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Sort {
    /// Truth values.
    Bool,
    /// Unbounded integers.
    Int,
    /// Real numbers.
    Real,
    /// See [`Sort::bit_vec`].
    #[non_exhaustive]
    BitVec {
        /// The number of bits.
        width: u32,
    },
    /// IEEE 754 numbers.
    Float(FloatFormat),
    /// See [`Sort::array`].
    #[non_exhaustive]
    Array {
        /// The sort of the indices.
        index: Arc<Sort>,
        /// The sort of the elements.
        element: Arc<Sort>,
    },
    /// An uninterpreted sort, identified by its name.
    Declared(Arc<str>),
    /// An algebraic datatype.
    Datatype(Datatype),
    /// See [`Sort::builtin`].
    #[non_exhaustive]
    Builtin {
        /// The sort in SMT-LIB.
        text: Arc<str>,
    },
}

impl Sort {
    /// Bit-vectors of 1 to 65,536 bits.
    pub fn bit_vec(width: u32) -> Result<Self, SortError> {
        match width {
            1..=MAX_WIDTH => Ok(Self::BitVec { width }),
            _ => Err(SortError(format!("a bit-vector has 1 to {MAX_WIDTH} bits, not {width}"))),
        }
    }

    /// Total maps. Fails if the sort would have more than 256 parts.
    pub fn array(index: Sort, element: Sort) -> Result<Self, SortError> {
        Self::Array { index: index.into(), element: element.into() }.within_limit()
    }

    /// An uninterpreted sort. Any name is safe.
    pub fn declared(name: &str) -> Self {
        Self::Declared(name.into())
    }

    /// A sort that the solver knows and this crate does not, such as `String` or `(Seq Int)`.
    pub fn builtin(name: &str, arguments: &[Sort]) -> Result<Self, SortError> {
        let name = builtin_identifier(name, &[])?;
        if let Some(sort) = arguments.iter().find(|sort| sort.needs_declaration()) {
            return Err(SortError(format!("a built-in sort cannot take the declared sort {sort}")));
        }
        let arguments: String = arguments.iter().map(|sort| format!(" {sort}")).collect();
        let text = if arguments.is_empty() { name } else { format!("({name}{arguments})") };
        Self::Builtin { text: text.into() }.within_limit()
    }

    fn needs_declaration(&self) -> bool {
        match self {
            Self::Array { index, element } => index.needs_declaration() || element.needs_declaration(),
            sort => matches!(sort, Self::Declared(_) | Self::Datatype(_)),
        }
    }

    fn size(&self) -> usize {
        match self {
            Self::Array { index, element } => 1 + index.size() + element.size(),
            Self::Datatype(datatype) => datatype.group.size,
            Self::Builtin { text } => text.split(' ').count(),
            _ => 1,
        }
    }

    fn within_limit(self) -> Result<Self, SortError> {
        if self.size() > MAX_SORT_SIZE {
            return Err(SortError(format!("a sort is nested beyond the limit of {MAX_SORT_SIZE} parts")));
        }
        Ok(self)
    }
}

impl fmt::Display for Sort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("Bool"),
            Self::Int => f.write_str("Int"),
            Self::Real => f.write_str("Real"),
            Self::BitVec { width } => write!(f, "(_ BitVec {width})"),
            Self::Float(format) => write!(f, "(_ FloatingPoint {} {})", format.exponent, format.significand),
            Self::Array { index, element } => write!(f, "(Array {index} {element})"),
            Self::Declared(name) => write!(f, "{}!U", Escaped(name)),
            Self::Datatype(datatype) => write!(f, "{}!D", Escaped(datatype.name())),
            Self::Builtin { text } => f.write_str(text),
        }
    }
}

/// The widths of an IEEE 754 format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FloatFormat {
    exponent: u32,
    significand: u32,
}

impl FloatFormat {
    /// The format of `f32`.
    pub const SINGLE: Self = Self { exponent: 8, significand: 24 };
    /// The format of `f64`.
    pub const DOUBLE: Self = Self { exponent: 11, significand: 53 };

    /// A format with 2 to 19 exponent bits, and 3 to 1,024 significand bits including the hidden one.
    pub fn new(exponent: u32, significand: u32) -> Result<Self, SortError> {
        match (exponent, significand) {
            (2..=19, 3..=1024) => Ok(Self { exponent, significand }),
            _ => Err(SortError(format!("no floating-point format has {exponent} and {significand} bits"))),
        }
    }

    /// The bits of the exponent.
    pub fn exponent(self) -> u32 {
        self.exponent
    }

    /// The bits of the significand, including the hidden one.
    pub fn significand(self) -> u32 {
        self.significand
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum FieldSort {
    Known(Sort),
    /// A datatype of the same group, by name.
    Member(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Variant {
    name: String,
    fields: Vec<(String, FieldSort)>,
}

/// Describes a datatype. See [`Datatype::builder`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct DatatypeBuilder {
    name: String,
    variants: Vec<Variant>,
}

impl DatatypeBuilder {
    /// Starts the next constructor.
    pub fn constructor(mut self, name: &str) -> Self {
        self.variants.push(Variant { name: name.to_owned(), fields: Vec::new() });
        self
    }

    /// Adds a field to the latest constructor. With none yet, one is named after the datatype.
    pub fn field(self, name: &str, sort: Sort) -> Self {
        self.push_field(name, FieldSort::Known(sort))
    }

    /// Adds a field that holds the named datatype: this one, or another of the same [`Datatype::group`].
    pub fn recursive_field(self, name: &str, datatype: &str) -> Self {
        self.push_field(name, FieldSort::Member(datatype.to_owned()))
    }

    fn push_field(mut self, name: &str, sort: FieldSort) -> Self {
        let field = (name.to_owned(), sort);
        match self.variants.last_mut() {
            Some(variant) => variant.fields.push(field),
            None => self.variants.push(Variant { name: self.name.clone(), fields: vec![field] }),
        }
        self
    }

    /// Fails unless the datatype has a finite value.
    pub fn build(self) -> Result<Datatype, SortError> {
        Ok(Datatype::group([self])?.remove(0))
    }
}

#[derive(Debug, PartialEq, Eq)]
struct Group {
    members: Vec<DatatypeBuilder>,
    size: usize,
}

/// An algebraic datatype: records, enumerations, lists and trees.
///
/// ```
/// use certes_smt_bridge::{Datatype, Sort};
///
/// let list = Datatype::builder("List")
///     .constructor("nil")
///     .constructor("cons").field("head", Sort::Int).recursive_field("tail", "List")
///     .build()?;
/// assert_eq!(list.constructors().count(), 2);
/// # Ok::<(), certes_smt_bridge::SortError>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Datatype {
    group: Arc<Group>,
    member: usize,
}

impl Datatype {
    /// Starts a datatype. Different datatypes in one session need different names.
    pub fn builder(name: &str) -> DatatypeBuilder {
        DatatypeBuilder { name: name.to_owned(), variants: Vec::new() }
    }

    /// Builds mutually recursive datatypes.
    pub fn group(members: impl IntoIterator<Item = DatatypeBuilder>) -> Result<Vec<Self>, SortError> {
        let members: Vec<_> = members.into_iter().collect();
        let mut size = 1;
        for (_, sort) in members.iter().flat_map(|member| &member.variants).flat_map(|v| &v.fields) {
            match sort {
                FieldSort::Known(sort) => size = size.max(sort.size() + 1),
                FieldSort::Member(name) if members.iter().any(|member| member.name == *name) => {}
                FieldSort::Member(name) => return Err(SortError(format!("`{name}` is not in the group"))),
            }
        }
        let mut inhabited: Vec<&str> = Vec::new();
        while inhabited.len() < members.len() {
            let has_value = |(_, sort): &(String, FieldSort)| match sort {
                FieldSort::Known(_) => true,
                FieldSort::Member(name) => inhabited.contains(&name.as_str()),
            };
            let mut open = members.iter().filter(|member| !inhabited.contains(&member.name.as_str()));
            match open.find(|member| member.variants.iter().any(|v| v.fields.iter().all(has_value))) {
                Some(member) => inhabited.push(&member.name),
                None => return Err(SortError("each datatype needs its own name and a finite value".into())),
            }
        }
        let group = Arc::new(Group { members, size });
        let datatypes: Vec<_> = Self { group, member: 0 }.siblings().collect();
        datatypes.iter().try_for_each(|datatype| datatype.sort().within_limit().map(drop))?;
        Ok(datatypes)
    }

    /// The name it was given.
    pub fn name(&self) -> &str {
        &self.group.members[self.member].name
    }

    /// The datatype as a sort.
    pub fn sort(&self) -> Sort {
        Sort::Datatype(self.clone())
    }

    /// The constructors, in order.
    pub fn constructors(&self) -> impl Iterator<Item = Constructor> + '_ {
        (0..).map_while(|index| self.constructor(index))
    }

    /// The constructor at a position.
    pub fn constructor(&self, index: usize) -> Option<Constructor> {
        let exists = index < self.group.members[self.member].variants.len();
        exists.then(|| Constructor { datatype: self.clone(), index })
    }

    pub(crate) fn siblings(&self) -> impl Iterator<Item = Datatype> + '_ {
        (0..self.group.members.len()).map(|member| Self { group: self.group.clone(), member })
    }
}

impl Hash for Datatype {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name().hash(state);
    }
}

impl fmt::Debug for Datatype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// One constructor of a [`Datatype`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constructor {
    datatype: Datatype,
    index: usize,
}

impl Constructor {
    fn variant(&self) -> &Variant {
        &self.datatype.group.members[self.datatype.member].variants[self.index]
    }

    /// The name it was given.
    pub fn name(&self) -> &str {
        &self.variant().name
    }

    /// The datatype it builds.
    pub fn datatype(&self) -> &Datatype {
        &self.datatype
    }

    /// Its position among the datatype's constructors.
    pub fn index(&self) -> usize {
        self.index
    }

    /// The name and sort of each field.
    pub fn fields(&self) -> impl Iterator<Item = (&str, Sort)> {
        (0..).map_while(|index| self.field(index))
    }

    pub(crate) fn field(&self, index: usize) -> Option<(&str, Sort)> {
        let (name, sort) = self.variant().fields.get(index)?;
        let sort = match sort {
            FieldSort::Known(sort) => sort.clone(),
            FieldSort::Member(name) => self.datatype.siblings().find(|other| other.name() == name)?.sort(),
        };
        Some((name, sort))
    }
}
