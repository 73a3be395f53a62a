use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::{Sort, SortError};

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

    /// How many parts its sort has.
    pub(crate) fn size(&self) -> usize {
        self.group.size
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
