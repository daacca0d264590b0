# BENCHES names targets; they run one at a time, whatever -j says.
PHONY += bench
bench: all
	@status=0; for bench in $(BENCHES); do $(MAKE) $(AM_MAKEFLAGS) -s $$bench || status=1; done; \
	exit $$status

include test/bench/clock.mk
include test/bench/sync.mk
