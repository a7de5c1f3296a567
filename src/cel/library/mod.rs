//! The operators and functions. Each module has a table of declarations: a name, signatures, what
//! runs, and what Kubernetes charges.

mod arguments;
mod authorizer;
mod conversions;
pub(super) mod cost;
mod dispatch;
mod duration;
mod formats;
mod lists;
mod network;
mod operators;
mod optionals;
mod pattern;
mod quantity;
mod search;
mod semver;
mod strings;
pub(super) mod template;
mod timestamp;
mod url;

use std::collections::HashMap;
use std::sync::LazyLock;

use ecow::EcoVec;

use self::arguments::Arguments;
pub(super) use self::dispatch::Dispatch;
pub(super) use self::operators::equal;
use super::environment::Libraries;
use super::fault::Fault;
use super::meter::Meter;
use super::types::Type;
use super::value::Outcome;

const TABLES: [&[Declaration]; 17] = [
    operators::DECLARATIONS,
    conversions::DECLARATIONS,
    &timestamp::getters::<false>(),
    &timestamp::getters::<true>(),
    duration::DECLARATIONS,
    optionals::DECLARATIONS,
    strings::DECLARATIONS,
    template::DECLARATIONS,
    pattern::DECLARATIONS,
    lists::DECLARATIONS,
    search::DECLARATIONS,
    url::DECLARATIONS,
    network::DECLARATIONS,
    quantity::DECLARATIONS,
    formats::DECLARATIONS,
    semver::DECLARATIONS,
    authorizer::DECLARATIONS,
];

/// The types that have an order.
const ORDERED: &str = "int uint double bool duration timestamp string bytes";

type Run = for<'a> fn(Arguments<'_, 'a>, &mut Meter<'_>) -> Outcome<'a>;

/// What a call costs.
#[derive(Clone, Copy, Debug)]
enum Price {
    One,
    /// A fixed price for what takes no effort here.
    Idle(u64),
    Of(fn(Arguments) -> u64),
    /// A price that takes work to find, or that cannot always be found.
    Metered(fn(Arguments, &mut Meter) -> Result<u64, Fault>),
    /// By the size of the result.
    After(fn(u64) -> u64),
}

/// Who checks the types of the arguments at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Check {
    /// The dispatcher, which picks the first signature that fits.
    Signature,
    /// The implementation, which serves every signature.
    Own,
    /// The same, but the error names the function if it has no use for the first argument.
    Operand,
}

/// Some overloads of one function, with one implementation.
#[derive(Clone, Copy, Debug)]
struct Declaration {
    name: &'static str,
    /// Such as `(string) int; string.(list(A)) A`, where the second is a member function.
    signatures: &'static str,
    /// The types that `T` stands for in turn.
    variants: &'static str,
    run: Run,
    check: Check,
    price: Price,
    /// Whether the price holds only where the types leave one overload. Other calls cost 1.
    price_needs_certainty: bool,
    is_in: fn(Libraries) -> bool,
}

const fn declare(name: &'static str, signatures: &'static str, run: Run) -> Declaration {
    Declaration {
        name,
        signatures,
        variants: "T",
        run,
        check: Check::Signature,
        price: Price::One,
        price_needs_certainty: false,
        is_in: |_| true,
    }
}

impl Declaration {
    const fn over(self, variants: &'static str) -> Self {
        Self { variants, ..self }
    }

    const fn checked(self, check: Check) -> Self {
        Self { check, ..self }
    }

    const fn priced(self, price: Price) -> Self {
        Self { price, ..self }
    }

    const fn costing(self, price: fn(Arguments) -> u64) -> Self {
        self.priced(Price::Of(price))
    }

    const fn when_certain(self) -> Self {
        Self { price_needs_certainty: true, ..self }
    }

    const fn only_in(self, is_in: fn(Libraries) -> bool) -> Self {
        Self { is_in, ..self }
    }

    fn overloads(&'static self) -> impl Iterator<Item = Overload> {
        let signatures =
            move |variant| self.signatures.split(';').map(move |text| text.trim().replace('T', variant));
        self.variants.split(' ').flat_map(signatures).map(move |signature| Overload::parse(&signature, self))
    }
}

#[derive(Debug)]
pub(super) struct Function {
    pub(super) name: &'static str,
    overloads: Vec<Overload>,
}

impl Function {
    pub(super) fn overloads_in(&self, libraries: Libraries) -> impl Iterator<Item = &Overload> {
        self.overloads.iter().filter(move |overload| (overload.declaration.is_in)(libraries))
    }
}

#[derive(Debug)]
pub(super) struct Overload {
    pub(super) is_member: bool,
    /// With the receiver first.
    pub(super) parameters: EcoVec<Type>,
    pub(super) result: Type,
    declaration: &'static Declaration,
}

impl Overload {
    fn parse(signature: &str, declaration: &'static Declaration) -> Self {
        let (inputs, result) = signature.rsplit_once(") ").unwrap_or_default();
        let member = inputs.split_once(".(");
        let (receiver, rest) = member.unwrap_or(("", inputs.trim_start_matches('(')));
        let parameters = Type::parse_all(&format!("{receiver}, {rest}"));
        Self { is_member: member.is_some(), parameters, result: Type::parse(result), declaration }
    }
}

static FUNCTIONS: LazyLock<HashMap<&str, Function>> = LazyLock::new(|| {
    let mut functions = HashMap::new();
    for declaration in TABLES.into_iter().flatten() {
        let name = declaration.name;
        let function = functions.entry(name).or_insert(Function { name, overloads: Vec::new() });
        function.overloads.extend(declaration.overloads());
    }
    functions
});

pub(super) fn function(name: &str) -> Option<&'static Function> {
    FUNCTIONS.get(name)
}

/// For what has a signature here, and a node of its own in a plan.
fn planned<'a>(_: Arguments<'_, 'a>, _: &mut Meter) -> Outcome<'a> {
    Err(Fault::no_overload())
}
