//! Whether two claims are written alike.

use certes_syntax::with_stack;

use crate::ast::{Form, Node};

/// The spellings of one operator or constant.
const SYNONYMS: [&[&str]; 9] = [
    &["->:", "__>:", "imply_:"],
    &["-->:", "___>:", "simply_:"],
    &["==", "===", "≡"],
    &["!=", "=!=", "≢"],
    &["!", "~"],
    &["All", "∀"],
    &["Exists", "∃"],
    &["T", "true"],
    &["F", "false"],
];

/// Whether they differ only in layout, parentheses, spelling and the names of bound variables.
pub(crate) fn are_alike<'a>(left: &Node<'a>, right: &Node<'a>) -> bool {
    Comparison::default().nodes(left, right)
}

fn are_synonyms(left: &str, right: &str) -> bool {
    left == right || SYNONYMS.iter().any(|words| words.contains(&left) && words.contains(&right))
}

#[derive(Default)]
struct Comparison<'a> {
    /// The names of each bound variable on the two sides, outermost first.
    bound: Vec<(&'a str, &'a str)>,
}

impl<'a> Comparison<'a> {
    fn nodes(&mut self, left: &Node<'a>, right: &Node<'a>) -> bool {
        with_stack(|| match (&*left.form, &*right.form) {
            (Form::Number(left), Form::Number(right)) => left == right,
            (Form::Text(kind, text), Form::Text(other_kind, other_text)) => {
                kind == other_kind && text == other_text
            }
            (Form::Name(left), Form::Name(right)) => self.names(left, right),
            (Form::Select(left, member), Form::Select(right, other)) => {
                member.text == other.text && self.nodes(left, right)
            }
            // Type arguments may be left out.
            (Form::Specialise(left, _), _) => self.nodes(left, right),
            (_, Form::Specialise(right, _)) => self.nodes(left, right),
            (Form::Apply(left, arguments), Form::Apply(right, others)) => {
                let [arguments, others] = [arguments, others].map(|all| all.iter().map(|each| &each.value));
                self.nodes(left, right) && self.lists(arguments, others)
            }
            (Form::Prefix(operator, left), Form::Prefix(other, right)) => {
                are_synonyms(operator.text, other.text) && self.nodes(left, right)
            }
            (Form::Infix(operator, a, b), Form::Infix(other, c, d)) => {
                are_synonyms(operator.text, other.text) && self.lists([a, b], [c, d])
            }
            (Form::Lambda(parameters, left), Form::Lambda(others, right)) => {
                let outer = self.bound.len();
                self.bound.extend(
                    parameters.iter().zip(others).map(|(own, other)| (own.name.text, other.name.text)),
                );
                let is_alike = parameters.len() == others.len() && self.nodes(left, right);
                self.bound.truncate(outer);
                is_alike
            }
            (Form::If(a, b, Some(c)), Form::If(d, e, Some(f))) => self.lists([a, b, c], [d, e, f]),
            (Form::Block(only), _) if only.len() == 1 => self.nodes(&only[0], right),
            (_, Form::Block(only)) if only.len() == 1 => self.nodes(left, &only[0]),
            (Form::Tuple(left), Form::Tuple(right)) | (Form::Block(left), Form::Block(right)) => {
                self.lists(left, right)
            }
            (
                Form::Declare { variable, value, .. },
                Form::Declare { variable: other, value: other_value, .. },
            ) => variable.name.text == other.name.text && self.nodes(value, other_value),
            _ => false,
        })
    }

    fn names(&self, left: &str, right: &str) -> bool {
        match self.bound.iter().rfind(|&&(own, other)| own == left || other == right) {
            Some(&binding) => binding == (left, right),
            None => are_synonyms(left, right),
        }
    }

    fn lists<'t>(
        &mut self,
        left: impl IntoIterator<Item = &'t Node<'a>, IntoIter: ExactSizeIterator>,
        right: impl IntoIterator<Item = &'t Node<'a>, IntoIter: ExactSizeIterator>,
    ) -> bool
    where
        'a: 't,
    {
        let left = left.into_iter();
        let right = right.into_iter();
        left.len() == right.len() && left.zip(right).all(|(left, right)| self.nodes(left, right))
    }
}
