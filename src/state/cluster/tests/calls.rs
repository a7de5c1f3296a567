//! Live reads, writes and credentials.

use futures::future::join_all;

use super::*;
use crate::state::{Live, WriteError};

#[tokio::test]
async fn concurrent_misses_share_one_read_and_a_later_one_reads_again() {
    let mock = Mock::start().await;
    let cluster = Source::new(&mock).cluster;
    mock.put("configmaps", in_shop("a"));
    let closed = mock.gate.write().await;
    let mut quitter = cluster.get(&CONFIG_MAP, "shop", "a");
    assert!(futures::poll!(&mut quitter).is_pending());
    let mut others = join_all((0..20).map(|_| cluster.get(&CONFIG_MAP, "shop", "a")));
    assert!(futures::poll!(&mut others).is_pending());
    drop((quitter, closed));
    assert!(others.await.into_iter().all(|found| found.unwrap().unwrap().name() == "a"));
    assert_eq!(mock.count("GET"), 1);

    mock.delete("configmaps", in_shop("a"));
    assert!(cluster.get(&CONFIG_MAP, "shop", "a").await.unwrap().is_none());
}

#[tokio::test]
async fn only_the_api_servers_own_not_found_is_absence() {
    let mock = Mock::start().await;
    let cluster = Source::new(&mock).cluster;
    for (code, expected) in [
        (403, "admitd needs permission to get configmaps: mock 403"),
        (404, "cannot get configmaps: mock 404"),
        (500, "cannot get configmaps: mock 500"),
    ] {
        mock.server().refusal = Some(("", code));
        assert_eq!(cluster.get(&CONFIG_MAP, "shop", "a").await.err().unwrap().to_string(), expected);
    }
    assert!(cluster.list(&CONFIG_MAP, "shop").await.is_err());
}

#[tokio::test]
async fn a_name_is_never_more_than_one_segment_of_a_path() {
    let mock = Mock::start().await;
    let cluster = Source::new(&mock).cluster;
    for (namespace, name) in
        [("shop", ""), ("shop", ".."), ("shop", "a/status"), ("..", "a"), ("shop", "a?b c")]
    {
        assert!(cluster.get(&CONFIG_MAP, namespace, name).await.unwrap().is_none());
    }
    assert!(cluster.list(&CONFIG_MAP, "a/b").await.unwrap().is_empty());
    assert_eq!((mock.count("GET"), mock.count("/namespaces/shop/configmaps/a%3Fb%20c")), (1, 1));
}

#[tokio::test]
async fn a_status_is_written_only_over_the_version_that_was_read() {
    let mock = Mock::start().await;
    let cluster = Source::new(&mock).cluster;
    let read = mock.put("configmaps", in_shop("a"));
    let written = cluster.update_status(&CONFIG_MAP, &read).await.unwrap();
    assert_eq!(written["metadata"]["resourceVersion"].text(), "2");
    assert!(matches!(cluster.update_status(&CONFIG_MAP, &read).await, Err(WriteError::Conflict(_))));
    assert!(matches!(cluster.update_status(&CONFIG_MAP, &in_shop("a")).await, Err(WriteError::Failed(_))));
    assert_eq!(mock.count("PUT /api/v1/namespaces/shop/configmaps/a/status"), 2);
}

#[tokio::test]
async fn a_bad_kubeconfig_is_refused_without_being_quoted() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let proxied = "{current-context: c, contexts: [{name: c, context: {cluster: c}}], \
                   clusters: [{name: c, cluster: {server: 'http://127.0.0.1:1', proxy-url: 'http://127.0.0.1:1'}}]}";
    for (content, expected) in [
        ("users: [{token: hush", "not a kubeconfig"),
        ("clusters: []", "current context"),
        (proxied, "proxy-url is not supported"),
    ] {
        std::fs::write(&file, content).unwrap();
        let error = Connection::from_kubeconfig(file.path()).await.err().unwrap();
        assert!(error.contains(expected) && !error.contains("hush"), "{error}");
    }
}
