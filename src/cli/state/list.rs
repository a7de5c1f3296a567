//! `admitd state list`.

use std::process::ExitCode;

use super::{Client, call_failed, print, say};
use crate::engine::StartError;
use crate::manifest::to_yaml;
use crate::object::secret::is_secret;
use crate::object::{Value, visible};
use crate::server::proto::{ListRequest, ListedObject};

const PAGE: u32 = 10_000;
/// How often a backup begins again because an Apply came between its pages.
const ATTEMPTS: usize = 5;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Only this kind, such as ResourceQuota or Order.shop.example.com
    kind: Option<String>,

    /// Only this namespace
    #[arg(long, short)]
    namespace: Option<String>,

    /// Only what has been applied to the store. With -o yaml, that is a backup
    #[arg(long)]
    store_only: bool,

    /// How to write the objects
    #[arg(long, short, value_name = "FORMAT", default_value = "table")]
    output: Format,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// Each object's name and origin
    Table,
    /// A file for --state, or for `admitd state apply`
    Yaml,
    /// The same, as a List
    Json,
}

pub(super) struct Listing {
    /// Each object, and the rest of what is said of it.
    pub(super) items: Vec<(Value, ListedObject)>,
    /// Whether no Apply came between the pages.
    is_of_one_moment: bool,
}

pub(super) async fn fetch(client: &mut Client, request: ListRequest) -> Result<Listing, StartError> {
    let mut request = ListRequest { page_size: PAGE, ..request };
    let mut listing = Listing { items: Vec::new(), is_of_one_moment: true };
    let mut revision = None;
    loop {
        let page = client.list(request.clone()).await.map_err(call_failed)?.into_inner();
        listing.is_of_one_moment &= *revision.get_or_insert(page.revision) == page.revision;
        for mut item in page.items {
            let object = Value::parse(&std::mem::take(&mut item.object)).map_err(StartError::new)?;
            listing.items.push((object, item));
        }
        if page.next_page_token.is_empty() {
            return Ok(listing);
        }
        request.page_token = page.next_page_token;
    }
}

pub(super) async fn run(mut client: Client, arguments: Arguments) -> Result<ExitCode, StartError> {
    let Arguments { kind, namespace, store_only, output } = arguments;
    let (kind, namespace) = (kind.unwrap_or_default(), namespace.unwrap_or_default());
    let request = ListRequest { kind, namespace, store_only, ..ListRequest::default() };
    let mut listing = fetch(&mut client, request.clone()).await?;
    if output == Format::Table {
        return print(&table(&listing)).map(|()| ExitCode::SUCCESS);
    }
    for _ in 1..ATTEMPTS {
        if !listing.is_of_one_moment {
            listing = fetch(&mut client, request.clone()).await?;
        }
    }
    if !listing.is_of_one_moment {
        say("warning: Applies kept coming between the pages, so this may hold a part of a batch");
    }
    // A file must not hold two objects of one identity.
    let objects = listing.items.into_iter().filter(|(_, item)| store_only || !item.hidden);
    let objects: Vec<_> = objects.map(|(object, _)| object).collect();
    for secret in objects.iter().filter(|object| is_secret(object)) {
        say(format_args!(
            "warning: Secret {}/{} is written without its data",
            secret.namespace(),
            secret.name()
        ));
    }
    let text = if output == Format::Json {
        let items = objects.into_iter().collect();
        Value::object([("apiVersion", "v1".into()), ("kind", "List".into()), ("items", items)]).to_json()
            + "\n"
    } else {
        let heading = "# Written by `admitd state list`, for --state or `admitd state apply`.\n";
        objects.iter().fold(heading.to_owned(), |text, object| text + "---\n" + &to_yaml(object))
    };
    print(&text).map(|()| ExitCode::SUCCESS)
}

fn table(listing: &Listing) -> String {
    let mut rows = vec![["KIND", "NAMESPACE", "NAME", "ORIGIN"].map(String::from)];
    for (object, ListedObject { origin, hidden, .. }) in &listing.items {
        let origin = format!("{origin}{}", if *hidden { " (hidden)" } else { "" });
        let cells = [object["kind"].text(), object.namespace(), object.name(), &origin];
        rows.push(cells.map(|cell| visible(cell).to_string()));
    }
    // One long name must not widen every row.
    let width =
        |column: usize| rows.iter().filter_map(|row| Some(row.get(column)?.len().min(63))).max().unwrap_or(0);
    let [kinds, namespaces, names] = [0, 1, 2].map(width);
    let line = |[kind, namespace, name, origin]: &[String; 4]| {
        format!("{kind:kinds$}  {namespace:namespaces$}  {name:names$}  {origin}\n")
    };
    rows.iter().map(line).collect()
}
