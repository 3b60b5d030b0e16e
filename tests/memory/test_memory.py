import pytest

MONDAY, TUESDAY = "2026-03-02T10:00:00Z", "2026-03-03T10:00:00Z"


@pytest.fixture
def two_days(project):
    project.write("billing/gateway.py", "1")
    facts = ("--fact", "The gateway retries twice", "--fact", "网关每页最多五百行", "--fact", "請求書は月末に送る")
    project.ok("relay", *facts, "--summary", "Monday's work", "--next", "Paginate invoices", now=MONDAY)
    project.commit()
    project.ok(
        "fact", "correct", project.json("fact", "list")["facts"][0]["id"], "The gateway retries once", now=TUESDAY
    )
    project.write("web/app.js", "1")
    project.ok("relay", "--summary", "Tuesday's work", "--close", "Paginate", agent="codex", now=TUESDAY)
    return project


def test_search_ranks_what_is_true_first_and_marks_the_rest(two_days):
    hits = two_days.json("search", "gateway", "retry")["results"]
    assert [(hit["text"], hit["state"]) for hit in hits[:2]] == [
        ("The gateway retries once", "current"),
        ("The gateway retries twice", "corrected"),
    ]
    assert two_days.ok("search", "twice").count("twice") == 1
    assert "[closed]" in two_days.ok("search", "paginate")
    assert "more: raise --limit" in two_days.ok("search", "gateway", "--limit", 1)
    assert two_days.ok("search", "zebra") == "No match.\n"


@pytest.mark.parametrize(
    ("words", "found"), [("每页", "网关"), ("页", "网关"), ("月末", "請求書"), ("monday", "Monday")]
)
def test_search_needs_no_spaces(two_days, words, found):
    assert two_days.json("search", words)["results"][0]["text"].startswith(found)


def test_log_finds_a_folder_by_a_file_that_a_note_names(project):
    project.ok("relay", "--summary", "Looked around", "--pitfall", "src/pay/core.py is generated")
    assert [len(project.json("log", "--path", path)["events"]) for path in ("src/pay", "pay", "src/pa")] == [1, 0, 0]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ((), ["Tuesday's work", "Monday's work"]),
        (("--since", "2026/3/3"), ["Tuesday's work"]),
        (("--author", "Claude"), ["Monday's work"]),
        (("--path", "billing"), ["Monday's work"]),
        (("--path", "web/app.js"), ["Tuesday's work"]),
    ],
)
def test_log_filters(two_days, flags, expected):
    assert [event["summary"] for event in two_days.json("log", *flags)["events"]] == expected


@pytest.mark.parametrize(("language", "mark"), [("en", "[doubtful: app.py changed]"), ("zh", "[存疑：app.py 已变动]")])
def test_search_says_why_a_fact_is_in_doubt(project, language, mark):
    fact = project.json("fact", "add", "A page holds 500 rows", "--watch", "app.py")["id"]
    project.write("app.py", "LIMIT = 200\n")
    assert project.ok("search", "page", env={"SHIFTKIT_LANG": language}) == f"{fact} {mark} A page holds 500 rows\n"


def test_log_tells_what_happened_since_a_relay(two_days):
    monday = two_days.json("log")["events"][-1]["id"]
    since = two_days.json("log", monday)
    assert ([event["kind"] for event in since["events"]], since["changed"]) == (["relay", "correction"], ["web/app.js"])
    assert "Paginate invoices" in two_days.ok("show", monday)


def test_tidy_moves_finished_and_old_items_and_loses_none(repo):
    kept = "# Shop\n\n## Done\n{}\n## Next\n{}- [ ] Open\n- [x] Half\n  - [ ] of it\n\n## Mine\n- Untouched\n"
    repo.write("STATUS.md", kept.format("- Old work\n  and its second line\n", "- [x] Ticked\n"))
    repo.ok("capture", "--done", "Today's work")
    before = repo.files()
    assert ("-- Old work" in repo.ok("tidy", "--dry-run"), repo.files()) == (True, before)
    package = repo.read(repo.json("tidy")["package"])
    assert ("- Old work\n  and its second line\n" in package, "- [x] Ticked" in package) == (True, True)
    assert repo.read() == kept.format("- Today's work\n", "")
    assert (repo.ok("tidy"), repo.run("check").code) == ("Nothing to tidy.\n", 0)
