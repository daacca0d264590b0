"""formats.py PROGRAM CASE: one case of formats.sh."""
import html.parser
import json
import os
import subprocess
import sys

STORIES = "late minor losses idle starved balanced serialized spread host hang everything empty".split()
MARKUP = "</td></svg><script>alert(1)</script><img src=x>&lt;\"'%s%n"
HOSTILE = [MARKUP.encode(), b"a\nb\x1b[2J\t\\\xff\xc2\x9b", b"<&>" * 2000, "\u00e9".encode() * 500,
           b"x " * 500, b"\x01" * 500]


def report(file, story, ranks, name=None):
    environment = dict(os.environb)
    if name:
        environment[b"NAME"] = name
    command = [sys.argv[1], file, story, str(ranks)]
    return subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout.decode()


def words(story, ranks):
    return " ".join(report("r.txt", story, ranks).split())


def fields(story, ranks, name=None):
    return json.loads("{" + report("r.json", story, ranks, name) + '"ranks":0}')


class Page(html.parser.HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.text += data + "|"


def opening():
    assert report("r", "late", 8).splitlines()[:3] == [
        "8 ranks on 2 hosts ran for 10.0 s. Load imbalance costs 35%: without it, about 6.50 s.",
        "Rank 5 on node2 causes 94% of the waiting, computing before MPI_Irecv in exchange (comm.c:212).",
        "It has more work or a slower core. It is late throughout the run."]
    assert "MPI took 40% of the run: 35% waiting and 5.0% transfer." in words("late", 8)
    assert "Another process kept it off CPUs 0-3 for 50% of the run" in words("starved", 8)
    assert "efficiency is 57%, leaving threads out" in words("late", 8)
    for needless in "standard error", "+/-", "clock", " 0.0%", "minor", "balanced":
        assert needless not in words("late", 8), needless


def losses():
    assert report("r", "minor", 8).splitlines()[0].endswith("Load imbalance is minor, at 3.5%.")
    assert "causes 94% of this minor waiting" in words("minor", 8)
    assert "more work" not in words("minor", 8)
    text = words("losses", 8)
    assert text.startswith("8 ranks on 2 hosts ran for 10.0 s. The latency of small messages costs 30%, "
                           "mostly in MPI_Sendrecv, with about 8 B each.")
    for telling in ["Load imbalance costs 15%", "in the kernel 2.00 s longer", "blocked 2.00 s longer",
                    "Rank 6 on node2 waited longest. Its own threads kept it off", "no known cause costs 11%",
                    "Rank 7 computed about as long as rank 3"]:
        assert telling in text, telling
    assert "Rank 2 computed less" in words("idle", 8)
    text = words("brief", 8)
    assert "too short to compare" in text and "costs" not in text and "efficiency" not in text
    assert "(comm.c:212). The run is too short to tell why." in words("unexplained", 8)
    assert fields("unexplained", 8)["late_ranks"][0]["reason"] is None


def no_culprit():
    for story, telling in [("balanced", "is balanced"), ("serialized", "take turns"),
                           ("spread", "the waiting is spread")]:
        for other in "balanced", "serialized", "spread", "late":
            assert (telling in words(other, 8)) == (other == story), (story, other)
        assert "causes" not in words(story, 8)
    assert "imbalance" not in words("serialized", 8)


def circumstances():
    text = words("everything", 10000)
    for telling in ["3.00 s in which MPI_Pcontrol", "2.00 s in which all stood still", "5000 ranks (0, 2, 4, 6, ...) cause 94%",
                    "Its own threads kept it off", "waited for mostly from 2.00 s to 5.00 s",
                    "mostly in MPI_Bcast, could not be split", "standard error", "clock's error", "other calls too"]:
        assert telling in text, telling
    text = words("host", 8)
    assert "Ranks 4-7, which are all those on node2, cause 50%" in text and "to blame" not in text


def hang():
    assert words("hang", 10000).split(". ")[1:6] == [
        "Rank 1 had no record among those merged",
        "Such a rank crashed, was killed outright, or had yet to end",
        "Rank 3 had been outside MPI for 7.00 s",
        "Rank 5 had been in MPI_Recv for 9.00 s, waiting for its communicator's rank 3 (tag 42)",
        "9997 ranks (0, 2, 4, 6-9999) had been in MPI_Call0 for 5.00 s to 6.00 s"]
    assert "to blame" not in words("hang", 8)
    found = fields("hang", 8)
    assert found["missing_ranks"] == [1]
    assert [rank["rank"] for rank in found["per_rank"]] == [0, 2, 3, 4, 5, 6, 7]
    wanted = dict(rank=5, function="MPI_Recv", for_ns=9 * 10**9, peer=3, tag=42)
    assert any(wanted.items() <= call.items() for call in found["open_calls"])


def one_screen():
    runs = [(story, ranks, None) for story in STORIES for ranks in (8, 10000)]
    for run in runs + [(story, 10000, name) for story in ("everything", "losses") for name in HOSTILE]:
        lines = report("r", *run).splitlines()
        assert len(lines) <= 40, run
        assert all(len(line) <= 100 and line.isprintable() for line in lines), run


def heaviest_rows():
    sizes = report("r", "late", 8).split("the rest\n")[1].splitlines()
    assert [line.split()[:2] for line in sizes[:6]] == [
        ["MPI_Allreduce", "-"], ["MPI_Allreduce", "16"], ["MPI_Allreduce", "32"], ["MPI_Allreduce", "64"],
        ["MPI_Allreduce", "128"], ["MPI_Bcast", "-"]], sizes


def json_fields():
    for story in STORIES:
        fields(story, 8)
    found = fields("late", 8)
    assert found["late_ranks"] == [dict(rank=5, host="node2", wait_ns=26320000000, reason="work",
                                        wait_error_ns=280000000, function="MPI_Allreduce")]
    assert found["efficiency"] == dict(load_balance=0.6, communication=0.95, parallel=0.57)
    assert found["balanced_ns"] == 6500000000 and "open_calls" not in found
    assert found["slices"][0] == dict(start_ns=0, mpi_ns=10**9, wait_ns=5 * 10**8, late_rank=None)
    assert found["peers"][7] == {"from": 7, "to": 0, "messages": 1000, "bytes": 8000000}
    first, second = found["calls"][:2]
    assert [size["max_bytes"] for size in first["sizes"][:2]] == [None, 8]
    assert [size["few_samples"] for size in first["sizes"][:2]] == [False, True]
    assert "between_polls_ns" not in first and second["between_polls_ns"] == 77
    assert "sizes" not in second and second["last_rank"] is None
    large = fields("everything", 10000)
    assert len(large["late_ranks"]) == 10 and len(large["per_rank"]) == 9999


def names_stay_text():
    plain = Page(report("r.html", "everything", 8))
    for name in HOSTILE:
        found = fields("everything", 8, name)
        assert found["job"]["command"] == found["sites"][0]["symbol"] == name.decode(errors="replace")
        page = Page(report("r.html", "everything", 8, name))
        assert (page.tags, page.attributes) == (plain.tags, plain.attributes)
    assert MARKUP in Page(report("r.html", "late", 8, MARKUP.encode())).text


def small_page():
    runs = [("late", 2, None), ("late", 64, None)] + [(story, 10000, None) for story in STORIES]
    for run in runs + [("everything", 10000, name) for name in HOSTILE]:
        source = report("r.html", *run)
        page = Page(source)
        assert len(source.encode()) < 10**6, run
        assert not page.tags & {"script", "link", "img", "iframe", "object", "use"}
        assert not page.attributes & {"src", "href"} and "url(" not in source
    # Among 10,000 ranks, the late one has a lane to itself.
    assert "-6249|" in Page(report("r.html", "late", 10000)).text.split("|6250|0.0%|94%")[0][-30:]


def extensions():
    for file, start in [("r.JSON", '"'), ("r.Html", "<"), ("a.json/r.htm", "<"), ("html", "8"),
                        ("r.html.txt", "8")]:
        assert report(file, "late", 8).startswith(start), file


globals()[sys.argv[2]]()
