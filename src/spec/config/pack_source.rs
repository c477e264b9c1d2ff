//! Where a pack comes from, and the checks that make each part safe to hand to git.

use std::fmt;

/// The transports that git may use. Any other, such as `ext::`, is a program that git would run.
pub const GIT_SCHEMES: [&str; 5] = ["https", "ssh", "file", "http", "git"];
const LONGEST_NAME: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PackSource {
    Git(GitSource),
    /// From the folder that holds the config.
    Path(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GitSource {
    pub url: String,
    pub rev: Option<String>,
    pub subdir: Option<String>,
}

/// None of these quotes the text at fault, which may hold a password.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unfit {
    #[error("this is not a git URL that a pack may have")]
    Url,
    #[error("the URL holds credentials, which do not belong in a committed file")]
    Credentials,
    #[error("the revision is not the name of a branch, a tag or a commit")]
    Revision,
    #[error("the subfolder is not a path inside the repository")]
    Subfolder,
    #[error("a pack's name is 2 to {LONGEST_NAME} letters, digits, `-` or `_`, a letter first")]
    Name,
}

impl Unfit {
    pub fn help(self) -> &'static str {
        match self {
            Self::Url => {
                "write https://HOST/PATH, ssh://HOST/PATH, USER@HOST:PATH or file:///PATH, with no `?` or `#`"
            }
            Self::Credentials => "remove them, and let git's credential helper or ssh sign in",
            Self::Revision => "write one such as `main`, `v1.2` or `4f2a9c1`",
            Self::Subfolder => "write it from the top of the repository, as in `packs/search`",
            Self::Name => "use a short name such as `team`",
        }
    }
}

impl PackSource {
    /// The keys that stand for it in the config and the lock file.
    pub fn keys(&self) -> Vec<(&'static str, &str)> {
        let keys = match self {
            Self::Path(path) => vec![("path", Some(path))],
            Self::Git(git) => vec![
                ("git", Some(&git.url)),
                ("rev", git.rev.as_ref()),
                ("subdir", git.subdir.as_ref()),
            ],
        };
        let present = keys.into_iter();
        present
            .filter_map(|(key, value)| Some((key, value?.as_str())))
            .collect()
    }
}

impl fmt::Display for PackSource {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.keys().iter().try_for_each(|(key, value)| match *key {
            "git" | "path" => formatter.write_str(value),
            _ => write!(formatter, ", {key} {value}"),
        })
    }
}

/// One letter would be read as a Windows drive in `NAME:SPEC`.
pub fn check_name(name: &str) -> Result<(), Unfit> {
    let is_fit = (2..=LONGEST_NAME).contains(&name.len())
        && name.starts_with(|c: char| c.is_ascii_alphabetic())
        && is_made_of(name, "-_")
        && name.is_ascii();
    is_fit.then_some(()).ok_or(Unfit::Name)
}

/// Git's own rule, a colon before the first slash, less Windows drives.
pub fn looks_like_url(text: &str) -> bool {
    text.split_once(':')
        .is_some_and(|(before, _)| before.len() > 1 && !before.contains(['/', '\\']))
}

/// The URL as it may be stored. Over HTTP a token often stands in the user's place, so both go.
pub fn public_url(url: &str) -> Result<String, Unfit> {
    if url.contains(char::is_control) || url.contains(['?', '#']) || !looks_like_url(url) {
        return Err(Unfit::Url);
    }
    let is_user = |user: &str| !user.starts_with('-') && is_made_of(user, "-_.+@");
    let is_host = |host: &str| {
        let bare = host.trim_start_matches('[');
        let port = host.rsplit_once(':').filter(|_| !host.ends_with(']'));
        !bare.is_empty()
            && !bare.starts_with('-')
            && is_made_of(host, "-_.:[]")
            && port.is_none_or(|(_, port)| port.parse::<u16>().is_ok())
    };
    let Some((scheme, rest)) = url.split_once("://") else {
        let (login, path) = url.split_once(':').ok_or(Unfit::Url)?;
        let (user, host) = login.rsplit_once('@').unwrap_or(("", login));
        // `user:password@host:path` has its `@` on the wrong side of the first colon.
        let is_path = !path.is_empty() && !path.starts_with([':', '-']) && !path.contains('@');
        let is_fit = is_user(user) && is_host(host) && is_path;
        return is_fit.then(|| url.to_owned()).ok_or(Unfit::Url);
    };
    let (authority, path) = rest.split_at(rest.find('/').ok_or(Unfit::Url)?);
    let (login, host) = authority.rsplit_once('@').unwrap_or(("", authority));
    let user = login.split(':').next().unwrap_or_default();
    match scheme {
        "file" if login.is_empty() => Ok(url.to_owned()),
        _ if !GIT_SCHEMES.contains(&scheme) || !is_host(host) => Err(Unfit::Url),
        "ssh" if !is_user(user) => Err(Unfit::Url),
        "ssh" if !user.is_empty() => Ok(format!("ssh://{user}@{host}{path}")),
        _ => Ok(format!("{scheme}://{host}{path}")),
    }
}

pub fn check_url(url: &str) -> Result<(), Unfit> {
    (public_url(url)? == url)
        .then_some(())
        .ok_or(Unfit::Credentials)
}

pub fn check_revision(rev: &str) -> Result<(), Unfit> {
    let is_fit = rev.starts_with(|c: char| c.is_alphanumeric() || c == '_')
        && is_made_of(rev, "-_./+@")
        && !rev.contains("..");
    is_fit.then_some(()).ok_or(Unfit::Revision)
}

/// The subfolder with no `.` and no spare `/`; `None` for the top of the repository.
pub fn subfolder(text: &str) -> Result<Option<String>, Unfit> {
    let steps = text.split(['/', '\\']);
    let steps: Vec<_> = steps.filter(|step| !matches!(*step, "" | ".")).collect();
    let path = steps.join("/");
    let is_unfit = text.starts_with(['/', '\\'])
        || path.starts_with('-')
        || path.contains(|c: char| c == ':' || c.is_control())
        || steps.contains(&"..");
    match is_unfit {
        true => Err(Unfit::Subfolder),
        false => Ok(Some(path).filter(|path| !path.is_empty())),
    }
}

fn is_made_of(text: &str, marks: &str) -> bool {
    text.chars()
        .all(|c| c.is_alphanumeric() || marks.contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_urls_are_kept_as_they_are() {
        for url in [
            "https://git.example/team/probes.git",
            "https://git.example:8443/probes",
            "ssh://git@git.example:2222/probes.git",
            "ssh://[::1]/probes.git",
            "git@git.example:team/probes.git",
            "work:probes",
            "file:///srv/my probes",
        ] {
            assert_eq!(check_url(url), Ok(()), "{url}");
        }
    }

    #[test]
    fn credentials_are_taken_out() {
        for (given, public) in [
            ("https://me:pw@git.example/a", "https://git.example/a"),
            ("https://token@git.example/a", "https://git.example/a"),
            ("https://me:p@w@git.example/a", "https://git.example/a"),
            ("ssh://me:pw@git.example/a", "ssh://me@git.example/a"),
        ] {
            assert_eq!(public_url(given).as_deref(), Ok(public));
            assert_eq!(check_url(given), Err(Unfit::Credentials));
        }
    }

    #[test]
    fn options_helpers_and_hidden_passwords_are_no_urls() {
        for url in [
            "--upload-pack=x:y",
            "-u:x",
            "ext::program",
            "ext::program://x/y",
            "helper://git.example/a",
            "ssh://-oOption/a",
            "ssh://-user@git.example/a",
            "git.example:-a",
            "me:pw@git.example:a",
            "https://me:p/w@git.example/a",
            "https://git.example/a?token=1",
            "https://git.example/a\n",
            "../folder",
            "",
        ] {
            assert_eq!(public_url(url), Err(Unfit::Url), "{url}");
        }
    }

    #[test]
    fn revisions_and_subfolders_are_only_names() {
        for rev in ["--all", "", "a..b", "HEAD:x", "main^", "@{1}", "a b"] {
            assert_eq!(check_revision(rev), Err(Unfit::Revision), "{rev}");
        }
        assert_eq!(check_revision("release/1.2"), Ok(()));
        for path in ["..", "a/../..", "/a", "./-a", "a\\..\\..", "c:/a"] {
            assert_eq!(subfolder(path), Err(Unfit::Subfolder), "{path}");
        }
        assert_eq!(subfolder("./a//b/"), Ok(Some("a/b".into())));
        assert_eq!(subfolder("."), Ok(None));
    }
}
