//! `merge` loses no journal that was paid for.

use crate::support::{ONE_REQUEST, Project};

/// The two shards of one run, in `a` and `b`.
fn sharded() -> Project {
    let project = Project::with_spec(&format!(
        "{ONE_REQUEST}    corpus: [{{name: x}}, {{name: y}}]\n"
    ));
    project.run("run --target sim --shard 1/2 --out a").exits(0);
    project.run("run --target sim --shard 2/2 --out b").exits(0);
    project
}

#[test]
fn the_journal_in_the_output_folder_is_kept_however_often_a_merge_is_repeated() {
    let project = sharded();
    project.run("run --target sim --seed 1").exits(0);
    let earlier = project.read("reports/journal.jsonl");
    for _ in 0..2 {
        project.run("merge a b").exits(0);
        assert_eq!(project.read("reports/journal.previous.jsonl"), earlier);
        assert_ne!(project.read("reports/journal.jsonl"), earlier);
    }
}

#[test]
fn a_merge_into_a_shards_folder_keeps_that_shard() {
    let project = sharded();
    let shard = project.read("a/journal.jsonl");
    project.run("merge a b --out a").exits(0);
    assert_eq!(project.read("a/junit.xml").matches("<testcase").count(), 2);
    let merged = project.read("a/journal.jsonl");

    project.run("merge a b --out a").exits(2);
    project.run("merge a --out a").exits(0);
    assert_eq!(project.read("a/journal.previous.jsonl"), shard);

    project.write("a/journal.jsonl", &shard);
    project.run("merge a b --out a").exits(0);
    assert_eq!(project.read("a/journal.jsonl"), merged);
}
