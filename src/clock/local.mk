counter_sources = src/clock/lease.c src/clock/lease.h src/clock/baseline.c src/clock/baseline.h \
	src/clock/line.c src/clock/line.h src/clock/seconds.h src/clock/counter.c src/clock/counter/kernel.c \
	src/clock/counter/kernel.h src/clock/os/raw_choice.c src/clock/os/raw_choice.h
direct_sources = src/clock/direct.c
common_clock_sources = src/clock/reference.c src/clock/setting.c src/clock/setting.h \
	src/clock/sampler.c src/clock/resolution.c src/clock/info.c src/clock/start.c \
	src/clock/start.h src/clock/clock.h src/clock/promise.h src/clock/raise.h

if COUNTER
core_sources += $(counter_sources)
else
core_sources += $(direct_sources)
endif
core_sources += $(common_clock_sources)

# The ports. Configure names one OS clock and at most one counter.
EXTRA_DIST += src/clock/os/gethrtime.h src/clock/os/gettimeofday.h src/clock/os/mach.h \
	src/clock/os/monotonic.h src/clock/os/monotonic_raw.h src/clock/os/posix_clock.h \
	src/clock/os/qpc.h src/clock/os/scale.h
EXTRA_DIST += src/clock/counter/aarch64.h src/clock/counter/ia64.h src/clock/counter/ppc64.h \
	src/clock/counter/riscv64.h src/clock/counter/x86.h
