//! Finds the parts of a schema that a target rejects, crashes on, ignores or cannot fill, and those
//! of which nothing is known.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde_json::Value;

use super::finding::{GateFinding, Level};
use super::wording::{finding, unreachable};
use crate::profile::catalog::Probed;
use crate::profile::{KnownFeature, Standing, Verdict};
use crate::schema::feature::{Trait, keep_narrowest};
use crate::schema::selector::{Selector, Whole, siblings};
use crate::schema::usage::walk_used;
use crate::schema::walk::{Child, KEYWORDS, constrains, walk_all};

/// A decoder that ignores one of these has no use for the subschemas under it.
const SKIPPABLE: &str = "not if contains patternProperties propertyNames dependencies dependentSchemas \
    additionalItems unevaluatedItems unevaluatedProperties";

/// A feature that a schema uses, and that has no verdict.
pub struct Gap<'a> {
    pub subject: &'a str,
    /// Unless it is just the keyword.
    pub title: Option<&'a str>,
}

/// What is known of one keyword or trait.
#[derive(Default)]
struct Subject<'a> {
    name: &'a str,
    known: Vec<(Selector<'a>, &'a KnownFeature)>,
    unmeasured: Vec<(Selector<'a>, &'a Probed)>,
    /// It is a keyword whose use should be named if no verdict covers it.
    needs_verdict: bool,
}

pub struct Features<'a> {
    /// Only those that can give a finding or a gap.
    subjects: Vec<Subject<'a>>,
    by_keyword: HashMap<&'a str, usize>,
    /// Those that no one keyword gives away.
    general: Vec<usize>,
    /// For a target that compiles only what it uses: the keywords that it does not look under.
    unread: Option<Vec<&'a str>>,
}

impl<'a> Features<'a> {
    /// Without `unmeasured`, no gap is looked for.
    pub fn new(
        known: impl Iterator<Item = &'a KnownFeature>,
        unmeasured: Option<&[&'a Probed]>,
    ) -> Self {
        let mut subjects: BTreeMap<_, Subject> = BTreeMap::new();
        for known in known {
            let subject = subjects.entry(known.feature.subject()).or_default();
            subject.known.push((Selector::new(&known.feature), known));
        }
        let verdicts = |name| {
            subjects
                .get(name)
                .into_iter()
                .flat_map(|subject| &subject.known)
                .map(|(_, known)| *known)
        };
        let are_all = |name, verdict| {
            verdicts(name).next().is_some()
                && verdicts(name).all(|known| known.verdict == verdict && known.effect.is_none())
        };
        let unused = <&str>::from(Trait::UnusedDefinition);
        let unread = are_all(unused, Verdict::Accepted).then(|| {
            let mut unread = Vec::from_iter(
                SKIPPABLE
                    .split_whitespace()
                    .filter(|name| are_all(*name, Verdict::Unenforced)),
            );
            unread.extend(
                unread
                    .contains(&"if")
                    .then_some(["then", "else"])
                    .into_iter()
                    .flatten(),
            );
            unread
        });

        for probed in unmeasured.into_iter().flatten() {
            let subject = subjects.entry(probed.feature.subject()).or_default();
            subject
                .unmeasured
                .push((Selector::new(&probed.feature), probed));
        }
        // `then` says nothing by itself.
        for name in (KEYWORDS.split_whitespace()).filter(|name| constrains(name) && *name != "then")
        {
            let subject = subjects.entry(name).or_default();
            let is_bare = |known: &KnownFeature| known.feature.to_string() == name;
            subject.needs_verdict =
                unmeasured.is_some() && !subject.known.iter().any(|(_, known)| is_bare(known));
        }
        // Its probe says whether what is inside such a definition counts, and no more.
        subjects.remove(unused);
        subjects.retain(|name, subject| {
            let is_bad =
                (subject.known.iter()).any(|(_, known)| known.standing() > Standing::Accepted);
            is_bad || subject.needs_verdict || !subject.unmeasured.is_empty() || *name == "$ref"
        });
        let subjects = Vec::from_iter(
            subjects
                .into_iter()
                .map(|(name, subject)| Subject { name, ..subject }),
        );
        let is_general = |subject: &Subject| {
            let known = subject.known.iter().map(|(_, known)| &known.feature);
            known
                .chain(subject.unmeasured.iter().map(|(_, probed)| &probed.feature))
                .any(|feature| feature.keyword.is_none())
        };
        let (general, keyed): (Vec<_>, Vec<_>) =
            (0..subjects.len()).partition(|index| is_general(&subjects[*index]));
        Self {
            by_keyword: keyed
                .into_iter()
                .map(|index| (subjects[index].name, index))
                .collect(),
            subjects,
            general,
            unread,
        }
    }

    pub fn skips_unused_definitions(&self) -> bool {
        self.unread.is_some()
    }

    pub fn check(&self, root: &Value, note_gap: &mut impl FnMut(&str, Gap)) -> Vec<GateFinding> {
        let (whole, mut findings) = (Whole::new(root), Vec::new());
        let mut visit = |pointer: &str, node: Child<'_>| {
            let keyed = node
                .keywords()
                .keys()
                .filter_map(|key| self.by_keyword.get(key.as_str()));
            let mut present = Vec::from_iter(keyed.chain(&self.general).copied());
            present.sort_unstable();
            let mut spoken = Vec::from_iter(present.into_iter().map(|index| {
                let subject = &self.subjects[index];
                (subject, subject.speaking(node, &whole))
            }));
            let reads_only_the_ref = self.settle_siblings(node, &mut spoken);

            let before = findings.len();
            for (_, speaking) in &spoken {
                let worst = speaking.iter().rev().max_by_key(|known| gravity(known));
                findings.extend(worst.and_then(|known| finding(known, pointer, node.keywords())));
                let blocking = speaking.iter().find(|known| !known.blocks.is_empty());
                let blocking =
                    blocking.filter(|_| worst.is_some_and(|known| !known.standing().is_fatal()));
                findings.extend(blocking.map(|known| unreachable(known, pointer, node.keywords())));
            }
            // What else is in a subschema that must be rewritten can wait.
            if findings[before..]
                .iter()
                .all(|finding: &GateFinding| finding.level != Level::Error)
            {
                for (subject, speaking) in &spoken {
                    subject.gaps(node, &whole, speaking, &mut |gap| note_gap(pointer, gap));
                }
            }
            !reads_only_the_ref
        };
        match &self.unread {
            Some(unread) => walk_used(root, |keyword| !unread.contains(&keyword), &mut visit),
            None => walk_all(root, &mut |pointer, node| _ = visit(pointer, node)),
        }
        findings
    }

    /// A verdict on a `$ref` with the very siblings that this one has outranks one on siblings in
    /// general. Gives whether the target reads nothing here but the reference.
    fn settle_siblings(
        &self,
        node: Child,
        spoken: &mut Vec<(&Subject, Vec<&KnownFeature>)>,
    ) -> bool {
        let general = <&str>::from(Trait::RefSiblings);
        let speaking = |name| {
            spoken
                .iter()
                .filter(move |(subject, _)| subject.name == name)
                .flat_map(|(_, speaking)| speaking)
        };
        let names_them = |known: &&KnownFeature| {
            siblings(node.keywords()).all(|name| known.feature.with.contains(name))
        };
        if speaking(general).next().is_none() {
            return false;
        }
        let is_named = speaking("$ref").any(names_them);
        let are_ignored = !is_named
            && self.unread.is_some()
            && speaking(general)
                .any(|known| matches!(known.standing(), Standing::Partial | Standing::Ignored));
        spoken.retain(|(subject, _)| match subject.name {
            "$ref" | "recursive_ref" => true,
            name if name == general => !is_named,
            _ => !are_ignored,
        });
        are_ignored
    }
}

impl<'a> Subject<'a> {
    /// The verdicts that cover `node`, less those that a narrower one overrides.
    fn speaking(&self, node: Child, whole: &Whole) -> Vec<&'a KnownFeature> {
        let covering = self
            .known
            .iter()
            .filter(|(selector, _)| selector.covers(node, whole));
        let mut covering = Vec::from_iter(covering.map(|(_, known)| *known));
        keep_narrowest(&mut covering, |known| &known.feature);
        covering
    }

    fn gaps(
        &self,
        node: Child,
        whole: &Whole,
        speaking: &[&KnownFeature],
        note: &mut impl FnMut(Gap),
    ) {
        let covering = self
            .unmeasured
            .iter()
            .filter(|(selector, _)| selector.covers(node, whole));
        let mut open = Vec::from_iter(covering.map(|(_, probed)| *probed));
        keep_narrowest(&mut open, |probed| &probed.feature);
        if open.is_empty()
            && speaking.is_empty()
            && self.needs_verdict
            && node.keywords().contains_key(self.name)
        {
            note(Gap {
                subject: self.name,
                title: None,
            });
        }
        open.retain(|probed| {
            !speaking
                .iter()
                .any(|known| known.feature.overrides(&probed.feature))
        });
        for probed in open {
            note(Gap {
                subject: self.name,
                title: Some(&probed.title),
            });
        }
    }
}

/// Of verdicts that do not override each other, the worst wins.
fn gravity(known: &KnownFeature) -> (Standing, bool) {
    match Standing::of(known.verdict, known.effect) {
        Standing::Partial => (Standing::Ignored, false),
        Standing::Crashed => (Standing::Crashed, known.is_destructive),
        other => (other, false),
    }
}
