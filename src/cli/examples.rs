//! The examples at the end of each command's `--help`. A test parses every one.

pub(super) const ADMITD: &str = "\
Examples:
  admitd check manifests/          # Would a fresh cluster admit these?
  admitd serve --state state/      # Decide requests over gRPC
  admitd help check                # More about one command";

pub(super) const SERVE: &str = "\
Examples:
  # Decide with a fresh cluster's state, on 127.0.0.1:50051
  admitd serve

  # Decide with the namespaces, policies and webhooks in a folder, which is reloaded when it changes
  admitd serve --state state/ --metrics-listen 127.0.0.1:9090

  # Follow a cluster, and serve on a Unix socket
  admitd serve --kubeconfig ~/.kube/config --listen unix:/run/admitd.sock";

pub(super) const CHECK: &str = "\
Exit codes:
  0  Every object is admitted
  1  An object is denied, or a Pod or claim that it will create
  2  A file cannot be read, or an object cannot be decided

Examples:
  # Check a folder against namespaces and policies that are kept in files
  admitd check --state state/ manifests/

  # Check a chart against a cluster, which is only read
  helm template shop ./chart -n shop | admitd check --kubeconfig ~/.kube/config --default-namespace shop -

  # See which plugin, webhook or policy changes which field
  admitd check --state state/ --explain pod.yaml

  # See what a new policy would break
  admitd check --existing --kubeconfig ~/.kube/config --state new-policy.yaml

  # See what an upgrade of the cluster would break
  admitd check --existing --kubeconfig ~/.kube/config --kubernetes-version 1.34,1.37

  # Write a report for CI, as another user and without calling webhooks
  admitd check --state state/ --as ci --as-group deployers --no-webhooks -o junit manifests/ > report.xml";

pub(super) const TEST: &str = "\
Exit codes:
  0  Every case passes
  1  A case fails
  2  A file cannot be read, a case cannot be decided, or there is no test

Examples:
  # Run every NAME.test.yaml under a folder, and name what the cases leave untested
  admitd test --coverage policies/

  # Write what happens into the cases that expect something else, or nothing yet
  admitd test --update policies/images.test.yaml";

pub(super) const EVAL: &str = "\
Exit codes:
  0  The expression has a value for every object, be it false
  1  It fails for some object
  2  It does not compile, or a file cannot be read

Examples:
  # See a field as a policy does: with defaults, and after the mutators
  admitd eval object.spec.tolerations pod.yaml

  # Try a part of a rule for updates
  admitd eval oldObject.spec.replicas new.yaml --old old.yaml";

pub(super) const SNAPSHOT: &str = "\
Examples:
  # Save a cluster's admission state, and check manifests without the cluster
  admitd snapshot --kubeconfig ~/.kube/config > state.yaml
  admitd check --state state.yaml manifests/";

pub(super) const STATE: &str = "\
Exit codes:
  0  Done
  1  The batch is refused, and nothing of it is stored
  2  A file cannot be read, or the server or its store does not answer

Examples:
  # Add or change a tenant
  admitd state apply --server 127.0.0.1:50052 acme.yaml

  # See its objects, and where each comes from
  admitd state list --server 127.0.0.1:50052 -n acme

  # Remove it, with all that it has in the store
  admitd state delete --server 127.0.0.1:50052 Namespace/acme

  # Write a backup to standard output
  admitd state list --server 127.0.0.1:50052 --store-only -o yaml";

pub(super) const PLUGINS: &str = "\
Examples:
  # The default chain
  admitd plugins

  # The chain that some flags give
  admitd plugins --enable-admission-plugins AlwaysPullImages --disable-admission-plugins Priority";

pub(super) const COMPLETIONS: &str = "\
Examples:
  admitd completions bash > ~/.local/share/bash-completion/completions/admitd
  admitd completions zsh > ~/.zfunc/_admitd
  admitd completions fish > ~/.config/fish/completions/admitd.fish";

pub(super) const MAN: &str = "\
Examples:
  admitd man ~/.local/share/man/man1";

pub(super) const ACTIVATE_WEBHOOKS: &str = "\
Examples:
  # What the chart's last hook runs, for a release that only validates
  admitd activate-webhooks --namespace tools --release admitd --validating-rules \"$RULES\"";

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser, error::ErrorKind};

    use crate::cli::Cli;

    #[test]
    fn every_command_has_examples_that_parse() {
        let root = Cli::command();
        for command in root.get_subcommands().chain([&root]) {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let commands = help.lines().filter_map(|line| line.split(['#', '>']).next()?.rsplit('|').next());
            let examples: Vec<_> = commands.filter(|line| line.trim().starts_with("admitd ")).collect();
            assert!(examples.iter().any(|line| line.contains(command.get_name())), "{command} has none");
            for example in examples {
                let error = Cli::try_parse_from(example.split_whitespace()).err();
                assert!(
                    error.as_ref().is_none_or(|it| it.kind() == ErrorKind::DisplayHelp),
                    "{example}: {error:?}"
                );
            }
        }
    }
}
