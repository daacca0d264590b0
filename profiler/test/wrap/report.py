"""report.py CHECK RANKS: holds r.json or t.json against what a program of this folder did."""
import json
import socket
import sys

DELAY_NS = 200_000_000
PLANTED_NS = 80_000_000
ranks = int(sys.argv[2])
late = ranks - 1


def load(path):
    with open(path, encoding="utf-8") as file:
        return json.load(file)


def calls_of(report):
    assert report["ranks"] == ranks
    totals = [call["total_ns"] for call in report["calls"]]
    gaps = sum(call.get("between_polls_ns", 0) for call in report["calls"])
    assert totals == sorted(totals, reverse=True) and sum(totals) + gaps == report["mpi_ns"]
    assert report["wait_ns"] + report["transfer_ns"] + report["unsplit_ns"] == report["mpi_ns"]
    calls = {call["name"]: call for call in report["calls"]}
    assert calls["MPI_Finalize"]["count"] == ranks
    return calls


def counts_of(calls):
    return {name: call["count"] for name, call in calls.items() if name != "MPI_Finalize"}


def delay(**others):
    """Half of the delay is asked for, since a rank may be preempted on its way in."""
    report = load("r.json")
    calls = calls_of(report)
    assert counts_of(calls) == dict(MPI_Send=late, MPI_Recv=late, MPI_Allreduce=2 * ranks, **others)
    reduce = calls["MPI_Allreduce"]
    small, large = reduce["sizes"]
    assert (small["max_bytes"], small["count"]) == (8, ranks)
    assert (large["max_bytes"], large["count"]) == (1024, ranks)
    assert late * DELAY_NS / 2 < large["wait_ns"] <= large["total_ns"]
    assert reduce["wait_ns"] == small["wait_ns"] + large["wait_ns"]
    assert reduce["total_ns"] == small["total_ns"] + large["total_ns"]
    assert reduce["last_rank"] == report["late_ranks"][0]["rank"] == late
    assert report["late_ranks"][0]["host"] == socket.gethostname()
    assert calls["MPI_Recv"]["rank_total"]["max_rank"] == late
    assert DELAY_NS <= report["wall_ns"] < 300e9 and 0 < report["clock_bound_ns"] < DELAY_NS / 4
    return report


def binding():
    """The site is in the program, whichever binding it has called MPI through."""
    site = delay(MPI_Barrier=ranks)["sites"][0]
    assert site["function"] == "MPI_Allreduce" and site["wait_ns"] > late * DELAY_NS / 2
    assert (site.get("object") or site["file"]).endswith(("/fortran", "/late.py"))


def planted():
    (solve,) = [region for region in delay(MPI_Comm_split=ranks, MPI_Comm_free=ranks)["regions"] if region["name"] == "solve"]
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


def waits():
    """Each line of planted.c's has a site of its own with that waiting, and all is one rank's."""
    report = load("r.json")
    calls = calls_of(report)
    sites = sorted(report["sites"], key=lambda site: site["wait_ns"])
    with open("out", encoding="utf-8") as out:
        lines = [line.split()[1:] for line in out if line.startswith("planted ")]
    assert len(lines) >= 3
    for function, waiters in lines:
        least_ns = (int(waiters) - 0.5) * PLANTED_NS
        found = [s for s in sites if s["function"] == function and s["wait_ns"] > least_ns]
        assert found and calls[function]["last_rank"] == late, (function, calls[function])
        sites.remove(found[0])
    assert [rank["rank"] for rank in report["late_ranks"]] == [late]
    assert report["late_ranks"][0]["wait_ns"] > 0.8 * report["wait_ns"]


def every():
    calls = calls_of(load("r.json"))
    del calls["MPI_Cart_create"], calls["MPI_Finalize"]
    assert len(calls) - ("MPI_Bcast_c" in calls) == 21
    for name, call in calls.items():
        unknown = name in ("MPI_Neighbor_alltoallv", "MPI_Neighbor_alltoallw")
        sizes = [(size["max_bytes"], size["count"]) for size in call["sizes"]]
        assert call["count"] == ranks and sizes == [(None if unknown else 512, ranks)], name


def types():
    sizes = calls_of(load("r.json"))["MPI_Bcast"]["sizes"]
    assert [size["max_bytes"] for size in sizes] == [4, 16]


def invalid():
    assert counts_of(calls_of(load("r.json"))) == dict(MPI_Comm_dup=1, MPI_Bcast=2, MPI_Send=4)


def outlives():
    assert counts_of(calls_of(load("r.json")))["MPI_Waitall"] == 1


def threads():
    report = load("r.json")
    reduce = calls_of(report)["MPI_Allreduce"]
    assert reduce["count"] == reduce["sizes"][0]["count"] == ranks * 2 * 40


def communicators():
    """The size of a message on the intercommunicator is not known."""
    calls = calls_of(load("r.json"))
    assert calls["MPI_Bcast"]["count"] == calls["MPI_Bcast"]["sizes"][0]["count"] == 2 * ranks
    sizes = [(size["max_bytes"], size["count"]) for size in calls["MPI_Allreduce"]["sizes"]]
    assert sizes == [(4, ranks), (None, ranks)] and calls["MPI_Comm_free"]["count"] == 3 * ranks


def split_barriers(count):
    barrier = calls_of(load("r.json"))["MPI_Barrier"]
    assert barrier["count"] == barrier["sizes"][0]["count"] == count * ranks


def callbacks():
    """The callback's barrier is a part of MPI_Comm_free."""
    split_barriers(1)


def idup():
    split_barriers(15)


def barriers():
    assert counts_of(calls_of(load("r.json"))) == dict(MPI_Barrier=11 * ranks, MPI_Comm_dup=ranks)


def thrown():
    split_barriers(11)


def deep():
    split_barriers(1000)


def failure():
    """The rank on which the broadcast failed is still seen to wait."""
    report = load("r.json")
    assert calls_of(report)["MPI_Bcast"]["count"] == ranks
    assert calls_of(report)["MPI_Allreduce"]["wait_ns"] > DELAY_NS / 2


def paused():
    report = load("r.json")
    assert counts_of(calls_of(report)) == dict(MPI_Barrier=ranks)
    assert report["wall_ns"] < DELAY_NS / 2 and report["wait_ns"] < DELAY_NS / 2


def traffic():
    report = load("r.json")
    found = {(p["from"], p["to"]): (p["messages"], p["bytes"]) for p in report["peers"]}
    assert found == {((to - 1) % ranks, to): (to + 1, 24 * (to + 1)) for to in range(ranks)}
    assert [rank["rank"] for rank in report["per_rank"]] == list(range(ranks))
    assert report["job"]["command"].endswith("programs traffic") and report["job"]["mpi_library"]


def freed():
    assert {p["from"]: p["bytes"] for p in load("r.json")["peers"]} == {0: 3, 1: 0}


def passive():
    report = load("r.json")
    calls = [calls_of(report)[name] for name in ("MPI_Win_lock", "MPI_Put", "MPI_Win_unlock")]
    assert all(call["count"] == 1000 * ranks and call["wait_ns"] == 0 for call in calls)
    assert report["unsplit_ns"] >= sum(call["total_ns"] for call in calls)


globals()[sys.argv[1]]()
