"""Every link, anchor and path that the manual or the sources mention leads somewhere."""

import re

import pytest

from harness import ROOT, execute

pytestmark = pytest.mark.quick

FILES = execute(["git", "ls-files", "--cached", "--others", "--exclude-standard"], cwd=ROOT).stdout
FILES = [name for name in FILES.splitlines() if (ROOT / name).is_file()]
PAGES = [name for name in FILES if name.endswith(".md")]
# A page may leave out the "src/" at the start of a path.
FOLDERS = {name.removeprefix("src/").split("/")[0] for name in FILES if "/" in name} | {"src"}


def prose(path):
    return re.sub(r"^```.*?^```", "", path.read_text(), flags=re.M | re.S)


def anchors(path):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(path), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """Pairs of a file and an anchor, which may be empty."""
    path = ROOT / page
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(path)):
        yield (path.parent / name).resolve() if name else path, anchor


def missing_paths(page, folders):
    text = (ROOT / page).read_text(errors="replace")
    first = "|".join(map(re.escape, folders))
    for path in re.findall(rf"(?<![\w/.-])(?:\.\.?/)*((?:{first})/[\w./*-]*)", text):
        if not any(any(top.glob(path.rstrip("./"))) for top in (ROOT, ROOT / "src")):
            yield page, path


@pytest.mark.parametrize("page", PAGES)
def test_links_and_anchors(page):
    for path, anchor in links(page):
        assert path.exists()
        assert not anchor or anchor in anchors(path), path


def test_the_index_links_to_every_page():
    linked = {path for path, _ in links("docs/README.md")}
    assert set(ROOT.glob("docs/**/*.md")) - linked == {ROOT / "docs/README.md"}


@pytest.mark.parametrize("page", PAGES)
def test_the_paths_that_a_page_mentions(page):
    assert list(missing_paths(page, FOLDERS)) == []


def test_the_pages_that_the_sources_mention():
    assert [pair for name in FILES for pair in missing_paths(name, ["docs"])] == []
