//! exec, attach, port-forward and proxy, whose options are in the URL.

use super::AuthorizedRequest;
use crate::admission::{Operation, Status};
use crate::object::{GroupVersionResource, Value};
use crate::server::ext_proc::request::Request;

impl AuthorizedRequest<'_> {
    /// As in kube-apiserver, what a mutator does to the options has no effect on the stream.
    pub(super) async fn connect(&mut self) -> Result<(), Status> {
        self.check_scope()?;
        if self.request.query.first("dryRun").is_some() {
            return Err(Status::bad_request("dryRun is not supported"));
        }
        let mut attributes = self.attributes(Operation::Connect, options_of(&self.request)?);
        if self.api_type.is_none() {
            // Another resource's stream is described as a Pod's would be.
            let pods = GroupVersionResource::new("", "v1", "pods");
            let like = self.built_in().by_resource(&pods, &attributes.subresource);
            attributes.kind = like.map(|known| known.kind.clone()).unwrap_or_default();
        }
        self.decide(attributes, None).await.map(drop)
    }
}

fn options_of(Request { path, query, .. }: &Request) -> Result<Value, Status> {
    let mut options = Value::object([]);
    match path.subresource.as_str() {
        "proxy" => options["path"] = path.proxied.as_str().into(),
        "portforward" => {
            let ports = query.all("ports").flat_map(|list| list.split(','));
            let ports = ports.map(|port| port.parse::<u16>().map(i32::from)).collect::<Result<_, _>>();
            options["ports"] =
                ports.map_err(|_| Status::bad_request("ports must be a list of port numbers"))?;
        }
        stream => {
            for key in ["stderr", "stdin", "stdout", "tty"] {
                options[key] = query.flag(key).unwrap_or_default().into();
            }
            options["container"] = query.first("container").unwrap_or_default().into();
            if stream == "exec" && query.first("command").is_some() {
                options["command"] = query.all("command").collect();
            }
        }
    }
    Ok(options)
}
