//! `admitd state apply` and `admitd state delete`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use tonic::Code;

use super::list::fetch;
use super::{Client, call_failed, print, say};
use crate::engine::StartError;
use crate::manifest::scan::{read_bounded, read_bytes, scan};
use crate::manifest::{self, FileError};
use crate::object::{GroupVersionKind, Value, quote};
use crate::server::proto::{ApplyRequest, ListRequest};

#[derive(clap::Args)]
pub(super) struct Apply {
    /// Manifests: files, folders of YAML and JSON files, or - for standard input
    #[arg(value_name = "FILE|DIR", required_unless_present = "filename")]
    paths: Vec<PathBuf>,

    /// The same, as kubectl has it
    #[arg(long, short, value_name = "FILE|DIR")]
    filename: Vec<PathBuf>,

    /// Send so many objects at a time, as for a large backup. Each batch is then stored or refused by itself
    #[arg(long, value_name = "COUNT")]
    batch_size: Option<NonZeroUsize>,

    /// Check the objects, and store nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Args)]
pub(super) struct Delete {
    /// Objects such as Namespace/acme or ResourceQuota/plan
    #[arg(value_name = "KIND/NAME", required_unless_present = "filename")]
    objects: Vec<String>,

    /// The namespace of those that have one
    #[arg(long, short, default_value = "default")]
    namespace: String,

    /// Delete the objects of these manifests: a file, a folder, or - for standard input (repeatable)
    #[arg(long, short, value_name = "FILE|DIR")]
    filename: Vec<PathBuf>,

    /// Check the objects, and delete nothing
    #[arg(long)]
    dry_run: bool,
}

/// An object, and how the user named it.
struct Item {
    at: String,
    object: Value,
}

pub(super) async fn apply(mut client: Client, arguments: Apply) -> Result<ExitCode, StartError> {
    let Apply { paths, filename, batch_size, dry_run } = arguments;
    let mut items = read(&[paths, filename].concat())?;
    // Across batches too, a definition comes before its objects, and a tenant is not open before its quota is there.
    items.sort_by_key(|item| match item.object["kind"].text() {
        "CustomResourceDefinition" => 0,
        "ResourceQuota" => 2,
        "Namespace" => 3,
        _ => 1,
    });
    for batch in items.chunks(batch_size.map_or(usize::MAX, NonZeroUsize::get)) {
        let request = ApplyRequest { objects: texts(batch), delete: Vec::new(), dry_run };
        if !send(&mut client, request, batch, "applied").await? {
            return Ok(ExitCode::FAILURE);
        }
    }
    Ok(ExitCode::SUCCESS)
}

pub(super) async fn delete(mut client: Client, arguments: Delete) -> Result<ExitCode, StartError> {
    let Delete { objects, namespace, filename, dry_run } = arguments;
    let mut items = read(&filename)?;
    for at in objects {
        let Some(object) = find(&mut client, &at, &namespace).await? else {
            say(format_args!("{at}: the store has no such object; nothing was deleted"));
            return Ok(ExitCode::FAILURE);
        };
        items.push(Item { at, object });
    }
    let request = ApplyRequest { objects: Vec::new(), delete: texts(&items), dry_run };
    let is_done = send(&mut client, request, &items, "deleted").await?;
    Ok(if is_done { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

async fn find(client: &mut Client, named: &str, namespace: &str) -> Result<Option<Value>, StartError> {
    let parts = named.split_once('/').filter(|(kind, name)| !kind.is_empty() && !name.is_empty());
    let (kind, name) =
        parts.ok_or_else(|| StartError::about(named, "expected KIND/NAME; for a file, give -f"))?;
    let request =
        ListRequest { kind: kind.into(), name: name.into(), store_only: true, ..ListRequest::default() };
    let listed = fetch(client, request).await?.items.into_iter().map(|(object, _)| object);
    let mut found: Vec<_> = listed.filter(|object| [namespace, ""].contains(&object.namespace())).collect();
    if let [one, other, ..] = found.as_slice() {
        let [one, other] = [one, other].map(|object| quote(&GroupVersionKind::of(object).group).to_string());
        return Err(StartError::about(
            named,
            format_args!("the groups {one} and {other} have it; write KIND.GROUP"),
        ));
    }
    Ok(found.pop())
}

fn texts(items: &[Item]) -> Vec<String> {
    items.iter().map(|item| item.object.to_json()).collect()
}

/// Returns false if the batch is refused.
async fn send(
    client: &mut Client,
    request: ApplyRequest,
    items: &[Item],
    done: &str,
) -> Result<bool, StartError> {
    let dry_run = request.dry_run;
    let answer = match client.apply(request).await {
        Ok(answer) => answer.into_inner(),
        Err(status) if status.code() == Code::InvalidArgument => {
            say(located(status.message(), items));
            return Ok(false);
        }
        Err(status) if status.code() == Code::OutOfRange => {
            return Err(StartError::new(
                "the objects are more than the 8 MiB of one batch; give --batch-size",
            ));
        }
        Err(status) => return Err(call_failed(status)),
    };
    answer.warnings.iter().for_each(|warning| say(format_args!("warning: {}", located(warning, items))));
    let count = format!("{} object{}", items.len(), if items.len() == 1 { "" } else { "s" });
    let outcome = if dry_run {
        format!("{count} would be {done}\n")
    } else {
        format!("{count} {done} at revision {}\n", answer.revision)
    };
    print(&outcome).map(|()| true)
}

/// Puts the file and line in the place of the server's `objects[3]`.
fn located(message: &str, items: &[Item]) -> String {
    let replaced = message.split_once("]: ").and_then(|(place, rest)| {
        let item = items.get(place.split_once('[')?.1.parse::<usize>().ok()?)?;
        Some(format!("{}: {rest}", item.at))
    });
    replaced.unwrap_or_else(|| message.into())
}

fn read(paths: &[PathBuf]) -> Result<Vec<Item>, StartError> {
    let mut items = Vec::new();
    let mut add = |path: &Path, bytes: Vec<u8>| {
        let manifests =
            manifest::read(&bytes).map_err(|error| FileError::at(path, error.line, error.cause))?;
        for manifest in manifests.into_iter().filter(|manifest| manifest.why_foreign(path).is_none()) {
            for slip in &manifest.warnings {
                say(format_args!("warning: {}:{}: {}", path.display(), slip.line, slip.cause));
            }
            items.push(Item { at: format!("{}:{}", path.display(), manifest.line), object: manifest.object });
        }
        Ok::<_, FileError>(())
    };
    let outcome = paths.iter().try_for_each(|path| {
        if path == Path::new("-") {
            return add(path, read_bounded(path, std::io::stdin())?);
        }
        scan(path)?.iter().try_for_each(|file| add(&file.path, read_bytes(&file.path)?))
    });
    outcome.map_err(StartError::new)?;
    if items.is_empty() && !paths.is_empty() {
        return Err(StartError::new("the files hold no objects"));
    }
    Ok(items)
}
