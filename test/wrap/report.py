"""report.py CHECK RANKS: holds r.json or t.json against what the programs named late did."""
import json
import socket
import sys

DELAY_NS = 200_000_000
ranks = int(sys.argv[2])
late = ranks - 1


def load(path):
    with open(path, encoding="utf-8") as file:
        return json.load(file)


def calls_of(report):
    assert report["ranks"] == ranks
    totals = [call["total_ns"] for call in report["calls"]]
    assert totals == sorted(totals, reverse=True) and sum(totals) == report["mpi_ns"]
    return {call["name"]: call for call in report["calls"]}


def counts_of(calls):
    return {name: call["count"] for name, call in calls.items()}


def delay(**others):
    """Half of the delay is asked for, since a rank may be preempted on its way in."""
    report = load("r.json")
    calls = calls_of(report)
    assert counts_of(calls) == dict(MPI_Send=late, MPI_Recv=late, MPI_Allreduce=2 * ranks, **others)
    reduce = calls["MPI_Allreduce"]
    small, large = reduce["sizes"]
    assert (small["max_bytes"], small["count"]) == (8, ranks)
    assert (large["max_bytes"], large["count"]) == (1024, ranks)
    assert late * DELAY_NS / 2 < large["wait_ns"] < large["total_ns"]
    assert reduce["wait_ns"] == small["wait_ns"] + large["wait_ns"]
    assert reduce["total_ns"] == small["total_ns"] + large["total_ns"]
    assert reduce["last_rank"] == report["late_ranks"][0]["rank"] == late
    assert report["late_ranks"][0]["host"] == socket.gethostname()
    assert "wait_ns" not in calls["MPI_Send"] and calls["MPI_Recv"]["rank_total"]["max_rank"] == late
    assert DELAY_NS <= report["wall_ns"] < 300e9 and 0 < report["clock_bound_ns"] < DELAY_NS / 4
    return report


def binding():
    delay(MPI_Barrier=ranks)


def planted():
    (solve,) = [region for region in delay()["regions"] if region["name"] == "solve"]
    assert counts_of({child["name"]: child for child in solve["children"]}) == dict(
        MPI_Send=late, MPI_Recv=late, MPI_Allreduce=ranks
    )


def trace():
    """No rank may leave the reduction before the late one has entered it."""
    slices = [event for event in load("t.json")["traceEvents"] if event["ph"] == "X"]
    bound_us = 2 * load("r.json")["clock_bound_ns"] / 1000
    assert 0 < bound_us < 100e6  # which is far less than the clocks differ by
    first = {}
    for event in slices:
        if event["name"] == "MPI_Allreduce":
            first.setdefault(event["pid"], event)
    assert sorted(first) == list(range(ranks))
    for solve in (event for event in slices if event["name"] == "solve"):
        inner = first.pop(solve["pid"]) if solve["pid"] != late else first[late]
        assert solve["ts"] <= inner["ts"] and inner["dur"] <= solve["dur"]
        assert inner["ts"] + inner["dur"] >= first[late]["ts"] - bound_us
        assert 0 <= solve["ts"] < 300e6
    assert list(first) == [late]


def crowded():
    """Ranks that wait for a CPU during the sync get a bound within which nobody is to blame."""
    assert load("r.json")["clock_bound_ns"] >= DELAY_NS / 4


def blameless():
    report = load("r.json")
    assert report["clock_bound_ns"] > DELAY_NS and report["late_ranks"] == []
    assert calls_of(report)["MPI_Allreduce"]["last_rank"] is None


def every():
    calls = calls_of(load("r.json"))
    assert len(calls) - ("MPI_Bcast_c" in calls) == 21
    for name, call in calls.items():
        unknown = name in ("MPI_Neighbor_alltoallv", "MPI_Neighbor_alltoallw")
        sizes = [(size["max_bytes"], size["count"]) for size in call["sizes"]]
        assert call["count"] == ranks and sizes == [(None if unknown else 512, ranks)], name


def types():
    sizes = calls_of(load("r.json"))["MPI_Bcast"]["sizes"]
    assert [size["max_bytes"] for size in sizes] == [4, 16]


def threads():
    report = load("r.json")
    reduce = calls_of(report)["MPI_Allreduce"]
    assert reduce["count"] == reduce["sizes"][0]["count"] == ranks * 2 * 40
    assert report["threads"] >= 2 * ranks


def communicators():
    """The intercommunicator's call is timed, but has no waiting."""
    calls = calls_of(load("r.json"))
    assert calls["MPI_Bcast"]["count"] == calls["MPI_Bcast"]["sizes"][0]["count"] == 2 * ranks
    assert (calls["MPI_Allreduce"]["count"], calls["MPI_Allreduce"]["sizes"][0]["count"]) == (
        2 * ranks,
        ranks,
    )


def split_barriers(count):
    barrier = calls_of(load("r.json"))["MPI_Barrier"]
    assert barrier["count"] == barrier["sizes"][0]["count"] == count * ranks


def callbacks():
    split_barriers(2)


def idup():
    split_barriers(15)


def barriers():
    assert counts_of(calls_of(load("r.json"))) == dict(MPI_Barrier=11 * ranks)


def partial():
    report = load(sys.argv[3])
    assert report["partial"] and counts_of(calls_of(report))["MPI_Barrier"] == 11


globals()[sys.argv[1]]()
