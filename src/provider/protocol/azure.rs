//! Where Azure OpenAI keeps its routes. The bodies are those of OpenAI's two protocols.

use reqwest::Url;

use super::{ProtocolName, path_segment, root_of};

/// Turns a resource's address, or any address copied from the portal, into the base URL of
/// `protocol`: the dated route if the query names an `api-version`, and otherwise v1.
pub fn rebase(url: &mut Url, protocol: ProtocolName, deployment: &str) {
    let path = root_of(url, &["/chat/completions", "/responses"]);
    if path.ends_with("/v1") {
        return url.set_path(&path);
    }
    let resource = match path.split_once("/openai/deployments/") {
        Some((resource, _)) => resource,
        None => path.strip_suffix("/openai").unwrap_or(&path),
    };
    let dated = url.query_pairs().any(|(name, _)| name == "api-version");
    url.set_path(&match (dated, protocol) {
        (false, _) => format!("{resource}/openai/v1"),
        (true, ProtocolName::Responses) => format!("{resource}/openai"),
        (true, _) => format!("{resource}/openai/deployments/{}", path_segment(deployment)),
    });
}
