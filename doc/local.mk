dist_man_MANS += doc/man/wtime-info.1 doc/man/wtime-run.1 doc/man/wtime.3 doc/man/wtime_chrono.3 \
	doc/man/wtime_info.3 doc/man/wtime_mod.3 doc/man/wtime_mpid.3 doc/man/wtime_mpl.3 \
	doc/man/wtime_scope.3 doc/man/wtime_stopwatch.3 doc/man/wtime_sync.3 \
	doc/man/wtime_usage.3
if MPI
dist_man_MANS += doc/man/wtime-sync.1 doc/man/wtime_mpi.3
endif

EXTRA_DIST += doc/building.md doc/usage.md
EXTRA_DIST += doc/clock.md doc/faults.md doc/speed.md doc/speed.svg
EXTRA_DIST += doc/drop-in.md doc/examples/pingpong.c
EXTRA_DIST += doc/clusters.md
EXTRA_DIST += doc/embedding.md doc/mpich.md
EXTRA_DIST += doc/languages.md doc/linking.md
EXTRA_DIST += doc/platforms.md doc/porting.md
EXTRA_DIST += doc/sync.md doc/sync.svg doc/examples/collective.c doc/examples/sockets.c

# So that `man wtime_now` works: a link for each other name in a page's NAME section.
man_aliases = $(AWK) 'FNR == 1 { page = FILENAME; sub(/.*\//, "", page); naming = 1 } \
	$$1 == ".Nd" { naming = 0 } \
	naming && $$1 == ".Nm" && page ~ /3$$/ && $$2 ".3" != page { print page, $$2 ".3" }' \
	$(dist_man_MANS:%=$(srcdir)/%)
install-data-hook:
	$(man_aliases) | while read page alias; do \
	    rm -f '$(DESTDIR)$(man3dir)'/$$alias; \
	    echo ".so man3/$$page" >'$(DESTDIR)$(man3dir)'/$$alias || exit; done
uninstall-local:
	$(man_aliases) | while read page alias; do rm -f '$(DESTDIR)$(man3dir)'/$$alias; done
