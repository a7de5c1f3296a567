//! `serve --dry-run`: what a start would load, without listeners or writes.

use super::{ServerOptions, webhook};
use crate::engine::{Assembly, StartError};

pub(crate) async fn dry_run(assembly: Assembly, options: &ServerOptions) -> Result<(), StartError> {
    options.store.check().map_err(|cause| StartError::about(options.store.label(), cause))?;
    // Each front's plugins read their configuration, and say what the state must hold.
    let _main = assembly.shadow_engine(&assembly.whole_chain())?;
    let webhook_chain = options.webhook.listener().map(|_| webhook::chain(&assembly));
    let _webhook = webhook_chain.map(|chain| assembly.shadow_engine(&chain)).transpose()?;
    assembly.load_state().await?;
    tracing::info!("the flags, the plugins' configuration and the state load");
    Ok(())
}
