EXTRA_DIST += src/os/gethrtime.h src/os/gettimeofday.h src/os/mach.h src/os/monotonic.h \
	src/os/monotonic_raw.h src/os/posix_clock.h src/os/qpc.h src/os/scale.h
