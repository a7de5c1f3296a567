//! The kinds of values, and the static types of expressions.

use std::fmt;

use ecow::{EcoString, EcoVec};

macro_rules! kinds {
    ($($kind:ident $short:literal $name:literal,)+) => {
        /// What a value is, without regard to its contents.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(super) enum Kind { $($kind,)+ }

        impl Kind {
            /// The name that `type()` gives.
            pub(super) fn name(self) -> &'static str {
                match self { $(Self::$kind => $name,)+ }
            }

            /// Reads the name used in the library's signatures.
            fn from_short(short: &str) -> Option<Self> {
                match short { $($short => Some(Self::$kind),)+ _ => None }
            }
        }
    };
}

kinds! {
    Null "null" "null_type",
    Bool "bool" "bool",
    Int "int" "int",
    Uint "uint" "uint",
    Double "double" "double",
    String "string" "string",
    Bytes "bytes" "bytes",
    List "list" "list",
    Map "map" "map",
    Type "type" "type",
    Optional "optional" "optional_type",
    Timestamp "timestamp" "google.protobuf.Timestamp",
    Duration "duration" "google.protobuf.Duration",
    Object "object" "object",
    Quantity "quantity" "kubernetes.Quantity",
    Url "url" "kubernetes.URL",
    Ip "ip" "net.IP",
    Cidr "cidr" "net.CIDR",
    Semver "semver" "kubernetes.Semver",
    Format "format" "kubernetes.NamedFormat",
    Authorizer "authorizer" "kubernetes.authorization.Authorizer",
    PathCheck "path" "kubernetes.authorization.PathCheck",
    GroupCheck "group" "kubernetes.authorization.GroupCheck",
    ResourceCheck "resource" "kubernetes.authorization.ResourceCheck",
    Decision "decision" "kubernetes.authorization.Decision",
}

/// A static type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Type {
    Dyn,
    /// Not known yet, such as the elements of `[]`.
    Var(usize),
    /// A kind, with its parameters if it is a list, map, optional or type.
    Of(Kind, EcoVec<Type>),
    /// A named type with fields.
    Object(EcoString),
}

impl Type {
    pub(super) fn of<const N: usize>(kind: Kind, parameters: [Type; N]) -> Self {
        Self::Of(kind, parameters.into())
    }

    pub(super) fn kind(&self) -> Option<Kind> {
        match self {
            Self::Of(kind, _) => Some(*kind),
            Self::Object(_) => Some(Kind::Object),
            Self::Dyn | Self::Var(_) => None,
        }
    }

    pub(super) fn parameters(&self) -> &[Type] {
        if let Self::Of(_, parameters) = self { parameters } else { &[] }
    }

    /// A parameter, or `dyn` where there is none.
    pub(super) fn parameter(&self, index: usize) -> Type {
        self.parameters().get(index).cloned().unwrap_or(Self::Dyn)
    }

    /// Reads one of our own declarations, such as `map(string, list(A))`.
    pub(super) fn parse(text: &str) -> Self {
        let (head, inside) = text.split_once('(').unwrap_or((text, ")"));
        match (head, Kind::from_short(head)) {
            (_, Some(kind)) => Self::Of(kind, Self::parse_all(inside.strip_suffix(')').unwrap_or(inside))),
            ("dyn", _) => Self::Dyn,
            ("A", _) => Self::Var(0),
            ("B", _) => Self::Var(1),
            _ => Self::Object(head.into()),
        }
    }

    /// Reads types with commas between them.
    pub(super) fn parse_all(text: &str) -> EcoVec<Self> {
        let mut depth = 0;
        let at_top_level_comma = |character| {
            depth += i32::from(character == '(') - i32::from(character == ')');
            character == ',' && depth == 0
        };
        text.split(at_top_level_comma)
            .map(str::trim)
            .filter(|part| !part.is_empty())
            .map(Self::parse)
            .collect()
    }
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Self {
        Self::Of(kind, EcoVec::new())
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Dyn | Self::Var(_) => out.write_str("dyn"),
            Self::Object(name) => out.write_str(name),
            Self::Of(kind, parameters) if parameters.is_empty() => out.write_str(kind.name()),
            Self::Of(kind, parameters) => write!(out, "{}({})", kind.name(), listed(parameters)),
        }
    }
}

/// Types with commas between them, named as cel-go names them in a signature.
pub(super) fn listed(types: &[Type]) -> String {
    let name = |it: &Type| match it.kind() {
        Some(Kind::Timestamp) => "timestamp".to_owned(),
        Some(Kind::Duration) => "duration".to_owned(),
        _ => it.to_string(),
    };
    types.iter().map(name).collect::<Vec<_>>().join(", ")
}
