"""Checks what merge.c wrote on three ranks, whose clocks are 1000 s apart."""
import json

with open("sum.JSON", encoding="utf-8") as file:
    report = json.load(file)
main, unfinished, outer_step = report["regions"]
step, odd = main["children"]
assert (report["ranks"], report["threads"]) == (3, 3)
assert report["overhead_ns"] > 0 and report["dropped"] == 0
assert (main["name"], main["count"], main["ranks"]) == ("main", 3, 3)
assert (step["count"], outer_step["count"], unfinished["open"]) == (1 + 2 + 3, 10000, 3)
assert (odd["name"], odd["ranks"], odd["rank_total"]["max_rank"]) == (' 7 "odd"\n', 1, 2)
assert main["total_ns"] == main["self_ns"] + step["total_ns"] + odd["total_ns"]
totals = main["rank_total"]
assert totals["min_ns"] <= totals["mean_ns"] == main["total_ns"] // 3 <= totals["max_ns"]
assert (totals["min_ns"], totals["max_ns"]) == (main["min_ns"], main["max_ns"])

with open("trace.json", encoding="utf-8") as file:
    events = json.load(file)["traceEvents"]
lanes = {e["pid"]: e["args"] for e in events if e["name"] == "process_name"}
calls = [e for e in events if e["ph"] == "X"]
assert [lanes[rank]["name"] for rank in range(3)] == ["rank 0", "rank 1", "rank 2"]
assert [sum(e["pid"] == rank for e in calls) for rank in range(3)] == [43, 10044, 46]
for sender in range(3):
    receiver = (sender + 1) % 3
    sends = [e for e in calls if (e["pid"], e["name"]) == (sender, "send")]
    receives = [e for e in calls if (e["pid"], e["name"]) == (receiver, "receive")]
    bound_us = (lanes[sender]["bound_ns"] + lanes[receiver]["bound_ns"]) / 1000
    assert len(sends) == len(receives) == 20 and 0 < bound_us < 1e6
    for send, receive in zip(sends, receives):
        assert send["ts"] <= receive["ts"] + receive["dur"] + bound_us, (send, receive)
