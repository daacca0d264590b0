dist_man_MANS += profiler/doc/man/wtime_profile.3 profiler/doc/man/wtime-report.1
EXTRA_DIST += profiler/doc/endings.md profiler/doc/examples/halo.c \
	profiler/doc/examples/imbalance.c profiler/doc/examples/profile_heat.c profiler/doc/halo.html \
	profiler/doc/halo.png profiler/doc/measuring.md profiler/doc/measuring.png \
	profiler/doc/report.md profiler/doc/report.png profiler/doc/waiting.md
EXTRA_DIST += profiler/doc/README.md profiler/doc/hangs.md profiler/doc/sites.md
