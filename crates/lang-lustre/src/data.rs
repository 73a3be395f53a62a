//! Values and types with parts: records, tuples, arrays and lists of streams.

use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Data<T> {
    Leaf(T),
    Group(Shape, Vec<Data<T>>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// It has no list among its parts, and never just one part.
    List,
    Tuple,
    Array,
    /// With the names of the fields.
    Record(Arc<[String]>),
}

impl Shape {
    /// What follows a name to give one of its parts.
    fn selector(&self, position: usize) -> String {
        match self {
            Self::Record(fields) => format!(".{}", fields[position]),
            _ => format!("[{position}]"),
        }
    }

    pub(crate) fn field(&self, name: &str) -> Option<usize> {
        if let Self::Record(fields) = self { fields.iter().position(|field| field == name) } else { None }
    }
}

impl<T> Data<T> {
    /// These side by side.
    pub(crate) fn list(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut streams = Vec::from_iter(parts.into_iter().flat_map(Self::into_streams));
        if streams.len() == 1 { streams.remove(0) } else { Self::Group(Shape::List, streams) }
    }

    pub(crate) fn into_streams(self) -> Vec<Self> {
        match self {
            Self::Group(Shape::List, streams) => streams,
            single => vec![single],
        }
    }

    pub(crate) fn leaves(&self) -> Vec<&T> {
        match self {
            Self::Leaf(leaf) => vec![leaf],
            Self::Group(_, parts) => parts.iter().flat_map(Self::leaves).collect(),
        }
    }

    /// How many groups and leaves it has, and how deeply they nest.
    pub(crate) fn measure(&self) -> (usize, usize) {
        let Self::Group(_, parts) = self else { return (1, 1) };
        let measures = parts.iter().map(Self::measure);
        measures.fold((1, 1), |(size, depth), (more, below)| (size + more, depth.max(below + 1)))
    }

    pub(crate) fn map<U>(&self, map: &mut impl FnMut(&T) -> U) -> Data<U> {
        match self {
            Self::Leaf(leaf) => Data::Leaf(map(leaf)),
            Self::Group(shape, parts) => {
                Data::Group(shape.clone(), parts.iter().map(|part| part.map(map)).collect())
            }
        }
    }

    /// Each leaf with its full name, as in `wheel[2].speed`, if the whole is called `name`.
    pub(crate) fn named(&self, name: &str) -> Data<(String, &T)> {
        match self {
            Self::Leaf(leaf) => Data::Leaf((name.to_owned(), leaf)),
            Self::Group(shape, parts) => {
                let parts = parts.iter().enumerate();
                let named =
                    parts.map(|(position, part)| part.named(&(name.to_owned() + &shape.selector(position))));
                Data::Group(shape.clone(), named.collect())
            }
        }
    }

    pub(crate) fn try_map<U, E>(&self, map: &mut impl FnMut(&T) -> Result<U, E>) -> Result<Data<U>, E> {
        Ok(match self {
            Self::Leaf(leaf) => Data::Leaf(map(leaf)?),
            Self::Group(shape, parts) => Data::Group(
                shape.clone(),
                parts.iter().map(|part| part.try_map(map)).collect::<Result<_, _>>()?,
            ),
        })
    }

    /// The leaves in pairs, if both have the same shape.
    pub(crate) fn zip<'a, U>(&'a self, other: &'a Data<U>) -> Option<Data<(&'a T, &'a U)>> {
        match (self, other) {
            (Self::Leaf(left), Data::Leaf(right)) => Some(Data::Leaf((left, right))),
            (Self::Group(shape, left), Data::Group(same, right))
                if shape == same && left.len() == right.len() =>
            {
                let parts = left.iter().zip(right).map(|(left, right)| left.zip(right));
                Some(Data::Group(shape.clone(), parts.collect::<Option<_>>()?))
            }
            _ => None,
        }
    }
}
